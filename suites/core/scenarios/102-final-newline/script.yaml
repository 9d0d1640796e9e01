steps:
  work:
    main:
      - calls: [{ use: write, input: { path: written.txt, content: no newline } }]
      - calls: [{ id: read, use: read, input: { path: edited.txt } }]
      - calls: [{ use: edit, input: { path: edited.txt, old: two, new: deux } }]
      - text: Both are changed.
