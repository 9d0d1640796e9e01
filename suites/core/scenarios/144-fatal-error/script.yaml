steps:
  refused:
    main:
      - { error: { status: 400, message: "Refused for reason ${tokens.reason}." }, times: 30 }
  next:
    main:
      - calls: [{ id: sound, use: read, input: { path: notes.txt } }]
      - text: I have read them.
