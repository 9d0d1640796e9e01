steps:
  ask:
    main:
      - calls: [{ id: note, tool: read_file, input: { path: note.txt } }]
      - text: I have read it.
