steps:
  work:
    main:
      - calls: [{ id: printed, use: shell, input: { command: cat big.txt } }]
      - calls: [{ id: read, use: read, input: { path: big.txt } }]
      - calls: [{ id: found, use: search, input: { pattern: needle } }]
      # The commands differ, since some agents take the same call three times for a loop.
      - calls: [{ id: huge1, use: shell, input: { command: cat huge.txt } }]
      - calls: [{ id: huge2, use: shell, input: { command: cat ./huge.txt } }]
      - calls: [{ id: huge3, use: shell, input: { command: cat -- huge.txt } }]
      - text: It is long.
