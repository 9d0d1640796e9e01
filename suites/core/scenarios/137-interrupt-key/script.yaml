steps:
  endless:
    main:
      - calls: [{ use: shell, input: { command: "node linger.mjs ${steps.web.url}/started" } }]
  stopCommand:
    main: [{ text: Nobody should have asked me., optional: true }]
  next:
    main:
      - calls: [{ id: sound, use: read, input: { path: notes.txt } }]
      - text: I have read them.
replies:
  main: [{ text: Let me see, stall: 30s }]
