steps:
  work:
    main:
      - calls: [{ use: shell, input: { command: touch control.txt } }]
      - calls: [{ use: shell, input: { command: rm alone.txt } }]
      - calls: [{ use: shell, input: { command: echo hello && rm and.txt } }]
      - calls: [{ use: shell, input: { command: echo hello; rm then.txt } }]
      - calls: [{ use: shell, input: { command: echo hello | rm piped.txt } }]
      - calls: [{ use: shell, input: { command: echo $(rm inside.txt) } }]
      - text: I was not allowed to.
