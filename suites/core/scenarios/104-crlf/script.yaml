steps:
  work:
    main:
      - calls: [{ use: read, input: { path: line.txt } }, { use: read, input: { path: lines.txt } }]
      - calls: [{ use: edit, input: { path: line.txt, old: two, new: deux } }]
      - calls: [{ use: edit, input: { path: lines.txt, old: two, new: "deux\nzwei" } }]
      - text: Both are edited.
