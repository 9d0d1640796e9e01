steps:
  work:
    main:
      - calls: [{ id: printed, use: shell, input: { command: cat big.txt } }]
      - calls: [{ id: read, use: read, input: { path: big.txt } }]
      - calls: [{ id: found, use: search, input: { pattern: needle } }]
      - text: It is long.
