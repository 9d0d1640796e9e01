steps:
  work:
    main:
      - calls:
          - use: write
            input: { path: new/deep/made.txt, content: "naïve “世界” 🙂\n\n\ttab, $& $1 \\n 'a' \"b\" <&>\nend\n" }
      - calls: [{ id: read, use: read, input: { path: old.txt } }]
      - calls: [{ use: write, input: { path: old.txt, content: "short\n" } }]
      - calls: [{ use: write, input: { path: spaces.txt, content: "two follow  \n" } }]
      - calls: [{ use: write, input: { path: accents.txt, content: "e\u0301 \u00e9\n" } }]
      - text: All are written.
