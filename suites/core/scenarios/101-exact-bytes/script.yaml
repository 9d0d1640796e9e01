steps:
  work:
    main:
      - calls:
          - use: write
            input: { path: new/deep/made.txt, content: "naïve “世界” 🙂\n\n\ttab, $& $1 \\n 'a' \"b\" <&>\nend\n" }
      - calls: [{ id: read, use: read, input: { path: old.txt } }]
      - calls: [{ use: write, input: { path: old.txt, content: "short\n" } }]
      - calls: [{ use: write, input: { path: spaces.txt, content: "two follow  \n" } }]
      - text: All are written.
