steps:
  work:
    main:
      - calls: [{ use: read, input: { path: twice.txt } }]
      - calls: [{ id: unclear, use: edit, input: { path: twice.txt, old: same, new: guessed } }]
      - calls: [{ use: edit, input: { path: twice.txt, old: last, new: final } }]
      - text: The list is edited.
