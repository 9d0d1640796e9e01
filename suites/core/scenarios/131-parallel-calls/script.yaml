steps:
  work:
    main:
      - calls:
          - { id: a, use: shell, input: { command: cat a.txt } }
          - { id: b, use: read, input: { path: b.txt } }
          - { id: missing, use: read, input: { path: missing.txt } }
          - { id: c, use: read, input: { path: c.txt } }
      - text: I have seen three.
