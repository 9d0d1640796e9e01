steps:
  endless: &endless
    main:
      - calls: [{ use: shell, input: { command: "node linger.mjs ${steps.web.url}/started" } }]
  again: *endless
replies:
  main: [{ text: Nobody should have asked me., standing: true }]
