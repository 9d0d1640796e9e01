# Codex: @openai/codex
command: [codex]
backend: openai-responses
version: { args: [--version], tested: 0.177.3 }
startTimeout: 1m
files:
  # Its tools depend on the model. This one gets them as plain functions.
  ~/.codex/config.toml: |
    model = "gpt-5.5"
    model_provider = "ft"
    check_for_update_on_startup = false
    analytics.enabled = false
    features.plugins = false
    features.multi_agent_v2 = true
    notice.model_migrations."gpt-5.5" = "gpt-6-sol"

    [model_providers.ft]
    name = "ft"
    base_url = "${model.url}/v1"
    env_key = "OPENAI_API_KEY"

    [projects."${workspace}"]
    trust_level = "trusted"

screen:
  args: [--no-daemon]
  resume: [resume, --last]
  ready: { cursor: "^› $" }
  busy: [esc to interrupt, { title: "[⠁-⣿]" }]
  asking: '› 1\. Yes'
  keys: { approve: enter, deny: escape, interrupt: escape }
  # Sooner than this, Enter counts as part of a paste.
  pause: 150ms
headless:
  args: [exec, --skip-git-repo-check]
  resume: [resume, --last]
  message: [--, "{{ message }}"]

kinds:
  title: { schema: true }
  compaction: { user: CONTEXT CHECKPOINT COMPACTION }
replies:
  title: '{"title": "A test"}'

tools:
  # It reads and searches through the shell.
  read: { tool: exec_command, input: { cmd: "cat {{ path | shell }}" } }
  search: { tool: exec_command, input: { cmd: "grep -rn -e {{ pattern | shell }} ." } }
  write:
    tool: apply_patch
    input: |
      *** Begin Patch
      *** Add File: {{ path }}
      {% assign lines = content | split: "\n" %}{% for line in lines %}+{{ line }}
      {% endfor %}*** End Patch
  # A patch replaces whole lines.
  edit:
    tool: apply_patch
    input: |
      *** Begin Patch
      *** Update File: {{ path }}
      @@
      -{{ old | replace: "\n", "\n-" }}
      +{{ new | replace: "\n", "\n+" }}
      *** End Patch
  shell:
    tool: exec_command
    input:
      cmd: "{{ command }}"
      # It asks only when the model wants to leave the sandbox.
      sandbox_permissions: "{% if mode == 'ask' %}require_escalated{% else %}use_default{% endif %}"
  subagent:
    tool: collaboration.spawn_agent
    input: { task_name: helper, message: "{{ prompt }}", fork_turns: none }
    followedBy: [{ tool: collaboration.wait_agent, input: {} }]
  mcp: { tool: "mcp__{{ server }}.{{ tool }}", input: "{{ input }}", unlisted: true }

modes:
  ask: { args: [-c, sandbox_mode=read-only, -c, approval_policy=on-request] }
  unrestricted: { args: [-c, sandbox_mode=danger-full-access, -c, approval_policy=never] }
  never-ask: { args: [-c, sandbox_mode=read-only, -c, approval_policy=never] }
  read-only: { args: [-c, sandbox_mode=read-only, -c, approval_policy=never] }
allow:
  files: { ~/.codex/rules/ft.rules: 'prefix_rule(pattern = {{ words | json }}, decision = "allow")' }
deny:
  files: { ~/.codex/rules/ft.rules: 'prefix_rule(pattern = {{ words | json }}, decision = "forbidden")' }
instructions: AGENTS.md
mcp:
  files:
    ~/.codex/config.toml: |
      [mcp_servers.{{ name }}]
      command = {{ program | json }}
      args = {{ args | json }}

capabilities:
  retries: true
  shell-timeout: its shell tool takes no time limit, and keeps a slow command as a session
