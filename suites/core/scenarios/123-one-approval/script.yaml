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
  writes:
    main:
      - calls: [{ use: write, input: { path: wanted.txt, content: "wanted\n" } }]
      - calls: [{ use: write, input: { path: unwanted.txt, content: "unwanted\n" } }]
      - { text: I could write only one., optional: true }
