steps:
  read:
    main:
      - calls:
          - { id: frontmatter, tool: read_file, input: { file_path: src/frontmatter.ts } }
          - { id: session, tool: read_file, input: { file_path: src/session.ts } }
          - { id: skills, tool: read_file, input: { file_path: src/skills.ts } }
      - text: I have counted them.
  fetch:
    main:
      - calls:
          - { id: a, tool: web_fetch, input: { url: "${steps.trio.url}/a" } }
          - { id: b, tool: web_fetch, input: { url: "${steps.trio.url}/b" } }
          - { id: c, tool: web_fetch, input: { url: "${steps.trio.url}/c" } }
      - text: I have all three pages.
  mixed:
    main:
      - calls:
          - { id: left, tool: web_fetch, input: { url: "${steps.pair.url}/left" } }
          - { id: read, tool: read_file, input: { file_path: README.md } }
          - { id: list, tool: list_files, input: { pattern: "notes/*" } }
          - { id: grep, tool: grep_search, input: { pattern: state, path: notes } }
          - { id: right, tool: web_fetch, input: { url: "${steps.pair.url}/right" } }
      - calls:
          - { tool: run_shell, input: { command: "sleep 0.1; echo first >> order.txt" } }
          - { tool: run_shell, input: { command: "echo second >> order.txt" } }
      - text: That is all of them.
  early:
    main:
      # Only Anthropic's stream says where a tool call ends, so only there can an agent be sure to start it early.
      - hold: { until: step finish, at: end, backend: anthropic }
        calls:
          - { id: earlyRead, tool: read_file, input: { file_path: notes/early.txt } }
          - { id: earlyList, tool: list_files, input: { pattern: "notes/*" } }
          - { id: earlyGrep, tool: grep_search, input: { pattern: state, path: notes } }
          - { id: earlyFetch, tool: web_fetch, input: { url: "${steps.gate.url}/1" } }
          - { tool: write_file, input: { file_path: written.txt, content: written } }
          - { tool: edit_file, input: { file_path: README.md, old_string: Demo, new_string: Edited } }
          - { tool: run_shell, input: { command: echo ran >> ran.txt } }
replies:
  main:
    - { text: I have seen the notes., when: { matches: while you are still talking } }
