steps:
  work:
    main:
      - calls:
          - { id: unknown, tool: summon_llama, input: { count: 2 } }
          - { id: real, use: read, input: { path: notes.txt } }
      - text: One tool was missing.
