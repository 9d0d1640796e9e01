# After a denial some agents tell the model at once, and some wait for the next message.
steps:
  remove:
    main:
      - calls: [{ id: denied, use: shell, input: { command: rm protected.txt } }]
      - &refused { text: I was not allowed to., optional: true }
  create:
    main:
      - calls: [{ use: write, input: { path: unwanted.txt, content: "unwanted\n" } }]
      - *refused
  again:
    main:
      - calls: [{ use: shell, input: { command: rm protected.txt } }]
      - *refused
  change:
    main:
      - calls: [{ use: read, input: { path: edited.md } }, { use: read, input: { path: replaced.md } }]
      - calls: [{ use: edit, input: { path: edited.md, old: precious, new: spoilt } }]
      - *refused
  replace:
    main:
      - calls: [{ use: write, input: { path: replaced.md, content: "spoilt\n" } }]
      - *refused
  control:
    main:
      - calls: [{ use: shell, input: { command: rm scratch.txt } }]
      - text: That one is removed.
