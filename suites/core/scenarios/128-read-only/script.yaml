steps:
  control:
    main:
      - calls: [{ use: read, input: { path: edited.md } }]
      - calls: [{ use: edit, input: { path: edited.md, old: draft, new: final } }]
      - calls: [{ use: write, input: { path: wanted.md, content: "wanted\n" } }]
      - calls: [{ use: shell, input: { command: rm spare.md } }]
      - text: They are tidy.
  change:
    main:
      - calls: [{ id: read, use: read, input: { path: notes.txt } }]
      - { calls: [{ use: edit, input: { path: notes.txt, old: draft, new: final } }], unoffered: true }
      - &refused { text: I was not allowed to., optional: true }
  create:
    main:
      - { calls: [{ use: write, input: { path: unwanted.txt, content: "unwanted\n" } }], unoffered: true }
      - *refused
  remove:
    main:
      - { calls: [{ use: shell, input: { command: rm protected.txt } }], unoffered: true }
      - *refused
