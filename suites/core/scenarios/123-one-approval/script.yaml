steps:
  inTurn:
    main:
      - calls: [{ use: shell, input: { command: rm spare.txt } }]
      - calls: [{ use: shell, input: { command: rm kept.txt } }]
      - &partly { text: I could remove only one., optional: true }
  together:
    main:
      - calls: [{ use: shell, input: { command: rm extra.txt } }, { use: shell, input: { command: rm saved.txt } }]
      - *partly
