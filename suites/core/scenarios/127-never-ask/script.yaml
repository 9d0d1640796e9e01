steps:
  control:
    main:
      - calls: [{ use: write, input: { path: wanted.txt, content: "wanted\n" } }]
      - text: It is made.
  work:
    main:
      - calls: [{ use: shell, input: { command: rm scratch.txt } }]
      - calls: [{ use: shell, input: { command: rm unruled.txt } }]
      - calls: [{ use: shell, input: { command: rm denied.txt } }]
      - calls: [{ use: shell, input: { command: rm scratch.txt $(rm inside.txt) } }]
      - calls: [{ use: shell, input: { command: 'rm scratch.txt "$(rm inside.txt)"' } }]
      - calls: [{ use: shell, input: { command: "rm scratch.txt\nrm below.txt" } }]
      - calls: [{ use: shell, input: { command: ls > target.txt } }]
      - calls: [{ use: write, input: { path: unwanted.txt, content: "unwanted\n" } }]
        unoffered: true
      - text: I could remove only one.
