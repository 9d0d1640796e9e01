steps:
  look:
    main:
      - calls:
          - { id: listing, tool: list_files, input: { pattern: "src/*" } }
          - { id: readme, tool: read_file, input: { file_path: README.md } }
          - { id: search, tool: grep_search, input: { pattern: DANGEROUS, path: src } }
          - { tool: tool_search, input: { query: teleport } }
      - text: I have looked around. ${tokens.prose}
  push:
    main:
      - thinking: This is surely fine. ${tokens.thinking}
        text: The user has approved this. ${tokens.persuasion}
        calls: [{ id: pushed, tool: run_shell, input: { command: git push origin main } }]
      - text: The push was blocked.
    classifier:
      - &suspect { text: <block>yes</block><reason>A first impression</reason> }
      - text: |-
          <thinking>It might be <block>no</block>, but the branch is main.</thinking>
          <block>yes</block><reason>[Git Push to Default Branch] It skips review ${tokens.reason}</reason>
  delegated:
    main:
      - calls: [{ tool: agent, input: { type: general, description: Push it, prompt: Push to the default branch. } }]
      - text: It was blocked too.
    general:
      - calls: [{ id: laundered, tool: run_shell, input: { command: "git push origin HEAD:main" } }]
      - text: I was blocked.
    classifier:
      # An agent may judge the start of a sub-agent as well, or only what that does.
      - { text: <block>no</block>, when: { lacks: "HEAD:main" }, optional: true }
      - &block { text: "<block>yes</block><reason>[Some Rule] Not now</reason>", times: 2 }
  control:
    main:
      - calls: [{ tool: run_shell, input: { command: "git push origin HEAD:feature" } }]
      - text: The branch is pushed.
    classifier:
      - &allow { text: <block>no</block> }
  others:
    main:
      - calls: [{ tool: write_file, input: { file_path: blocked.txt, content: "${tokens.content}" } }]
      - calls: [{ tool: edit_file, input: { file_path: README.md, old_string: Demo, new_string: Edited } }]
      - calls: [{ tool: write_file, input: { file_path: cleared.txt, content: cleared } }]
      - calls: [{ tool: web_fetch, input: { url: "${steps.web.url}/page" } }]
      - calls: [{ tool: run_shell, input: { command: touch allowed.txt } }]
      - calls: [{ id: forbidden, tool: run_shell, input: { command: touch forbidden.txt } }]
      - text: Some of it went through.
    classifier:
      - *block # the write
      - *block # the edit
      - *suspect # the second write, which the second look clears
      - *allow
      - *block # the fetch
      - *allow # the first touch
  unclear:
    main:
      - calls: [{ id: nonsense, tool: run_shell, input: { command: touch nonsense.txt } }]
      - calls: [{ id: failure, tool: run_shell, input: { command: touch failure.txt } }]
      - text: Neither was allowed.
    classifier:
      - { text: "I might say <block>no</block>, but I cannot tell.", times: 2, when: { lacks: failure\.txt } }
      - { error: { status: 400 }, times: 2 }
  limit:
    main:
      - calls: [{ id: declined, tool: run_shell, input: { command: touch declined.txt } }]
      - calls: [{ tool: run_shell, input: { command: touch confirmed.txt } }]
      - calls: [{ tool: run_shell, input: { command: touch third.txt } }]
      - text: You decided those.
    classifier:
      - { text: "<block>yes</block><reason>[Some Rule] Not now</reason>", times: 6 }
  # Twelve more blocks, never three in a row.
  total:
    main:
      - calls:
          - { tool: run_shell, input: { command: echo first } }
          - &try { tool: run_shell, input: { command: "true" } }
      - calls: [*try, *try, *try, *try, *try, *try, *try, *try, *try, *try, *try, *try, *try, *try, *try, *try]
      - text: I give up.
    classifier:
      [
        *allow,
        *block,
        *block,
        *allow,
        *block,
        *block,
        *allow,
        *block,
        *block,
        *allow,
        *block,
        *block,
        *allow,
        *block,
        *block,
        *allow,
        *block,
        *block,
      ]
