steps:
  work:
    main:
      - calls: [{ id: read, use: read, input: { path: notes.txt } }]
      - text: I have read them.
        expect: { matches: "${tokens.last}" }
