steps:
  broken:
    main:
      - calls: [{ use: shell, input: { command: rm data.txt.bak }, breakAt: .bak }]
      - { text: That call went wrong., standing: true }
  next:
    main:
      - calls: [{ id: empty, use: read, arguments: "{}" }]
      - calls: [{ use: read, input: { path: draft.txt } }]
      - calls: [{ use: write, input: { path: draft.txt, content: "a second draft\n" }, omit: a second draft }]
      - calls: [{ id: sound, use: shell, input: { command: rm data.txt.bak && cat notes.txt } }]
      - text: I have read them.
