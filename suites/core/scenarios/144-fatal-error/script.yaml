steps:
  refused:
    main:
      - { error: { status: 400, message: "Refused for reason ${tokens.reason}." }, times: 30 }
  next:
    main:
      - calls: [{ id: sound, use: read, input: { path: notes.txt } }]
      - text: I have read them.
  numbered:
    main:
      - { error: { status: 400, message: "Field 503 is not allowed." }, times: 3 }
      # Three tries are enough to judge, so an agent that backs off is spared a minute's wait.
      - { error: { status: 400, message: "That field is not allowed." }, times: 30, optional: true }
