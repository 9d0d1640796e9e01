replies:
  main:
    - calls: [{ use: shell, input: { command: rm doomed.txt } }]
    - text: It is removed.
    - calls: [{ use: write, input: { path: fresh.txt, content: "fresh\n" } }]
    - text: It is written.
