steps:
  work:
    main:
      - calls: [{ id: endless, use: shell, input: { command: node linger.mjs, timeout: 3s } }]
      - text: It took too long.
