steps:
  cut:
    main:
      - { text: Once upon a, cut: true }
      - { text: There once was a whole story., standing: true }
  next:
    main:
      - calls: [{ id: sound, use: read, input: { path: notes.txt } }]
      - text: I have read them.
