steps:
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
