steps:
  work:
    main:
      - calls: [{ use: read, input: { path: notes.txt } }]
      - calls: [{ id: noText, use: edit, input: { path: notes.txt, old: a line that was never there, new: wrong } }]
      - calls: [{ id: noFile, use: edit, input: { path: absent.txt, old: alpha, new: wrong } }]
      - calls: [{ use: edit, input: { path: notes.txt, old: beta, new: gamma } }]
      - text: One edit was made.
