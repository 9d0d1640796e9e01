# Copy this file to .github/workflows/. ft's docs/ci.md explains it.
# Repository variable FT_SOURCE: what npm installs ft from, such as a git URL that ends in #<commit>.
# Repository secret FT_AGE_KEY: a leader's private key, if the criteria are sealed.
# Repository secrets FT_EXECUTOR_SSH_KEY and FT_LEADER_SSH_KEY: private keys, if allowed_signers names those roles.
name: Functional tests

on:
  workflow_dispatch:
    inputs:
      scenarios:
        description: Slugs or numbers with spaces between them, or all
        default: all
      executors:
        description: Machines that share the scenarios
        type: choice
        options: ["1", "2", "4", "8"]
        default: "4"

# Each job pushes to the branch.
permissions:
  contents: write

# A suite has one turn to hold.
concurrency:
  group: functional-tests-${{ github.ref }}

defaults:
  run:
    shell: bash

# Inputs reach the shell as variables, so that it never reads them as code.
env:
  SCENARIOS: ${{ inputs.scenarios }}
  EXECUTORS: ${{ inputs.executors }}
  FT_SOURCE: ${{ vars.FT_SOURCE }}

jobs:
  bridge:
    runs-on: ubuntu-latest
    outputs:
      shards: ${{ steps.shards.outputs.list }}
    steps:
      # The branch's tip, not the commit that started the workflow: the other jobs push to it.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }}
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - name: Install ft
        run: npm install --global --install-links --allow-git=all -- "${FT_SOURCE:?Set the repository variable FT_SOURCE}"
      - name: Number the executors
        id: shards
        run: echo "list=[$(seq --separator , -- "$EXECUTORS")]" >> "$GITHUB_OUTPUT"
      - name: Name the leader's key
        env:
          SSH_KEY: ${{ secrets.FT_LEADER_SSH_KEY }}
        run: |
          [ -n "$SSH_KEY" ] || exit 0
          key="$(mktemp --tmpdir="$HOME")"
          printf '%s\n' "$SSH_KEY" > "$key"
          git config user.signingKey "$key"
      # `rerun` is `bridge` for rows in any status.
      - name: Hand the scenarios over
        run: |
          read -ra scenarios <<< "${SCENARIOS:-all}"
          ft rerun --here --sandbox -- "${scenarios[@]}"

  execute:
    needs: bridge
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.bridge.outputs.shards) }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }}
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - name: Install ft
        run: npm install --global --install-links --allow-git=all -- "$FT_SOURCE"
      - name: Install bubblewrap
        run: |
          sudo apt-get update && sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # The key goes into the home folder, which no sandbox shows.
      - name: Name the executor's key
        env:
          SSH_KEY: ${{ secrets.FT_EXECUTOR_SSH_KEY }}
        run: |
          [ -n "$SSH_KEY" ] || exit 0
          key="$(mktemp --tmpdir="$HOME")"
          printf '%s\n' "$SSH_KEY" > "$key"
          git config user.signingKey "$key"
      # Add here the variables that ft.yaml lists under `env`. Never add FT_AGE_KEY.
      - name: Run a share and push the evidence
        env:
          SHARD: ${{ matrix.shard }}
        run: ft exec all --shard "$SHARD/$EXECUTORS"

  verdict:
    needs: [bridge, execute]
    if: ${{ always() && needs.bridge.result == 'success' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }}
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - name: Install ft
        run: npm install --global --install-links --allow-git=all -- "$FT_SOURCE"
      - name: Install bubblewrap
        run: |
          sudo apt-get update && sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Name the leader's key
        env:
          SSH_KEY: ${{ secrets.FT_LEADER_SSH_KEY }}
        run: |
          [ -n "$SSH_KEY" ] || exit 0
          key="$(mktemp --tmpdir="$HOME")"
          printf '%s\n' "$SSH_KEY" > "$key"
          git config user.signingKey "$key"
      # Exit code 3 says that the turn is back already.
      - name: Take the turn back from an executor that died
        run: ft reclaim || [ $? -eq 3 ]
      # A sample is run again here, so this step needs ft.yaml's `env` variables too.
      - name: Judge the evidence
        env:
          FT_AGE_KEY: ${{ secrets.FT_AGE_KEY }}
        run: |
          read -ra scenarios <<< "${SCENARIOS:-all}"
          ft verdict --keep-going --reproduce=3 -- "${scenarios[@]}"
      # Without the key, so that the summary shows nothing that is sealed.
      - name: Write the job summary
        if: ${{ !cancelled() }}
        run: ft report --format markdown >> "$GITHUB_STEP_SUMMARY"
