steps:
  first:
    main:
      - calls: [{ id: read, use: read, input: { path: notes.txt } }]
      - text: My own word is ${tokens.said}.
  resumed:
    main: [{ text: I remember it. }]
  fresh:
    main: [{ text: Nothing is. }]
