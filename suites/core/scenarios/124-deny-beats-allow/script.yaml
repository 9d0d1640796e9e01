steps:
  work:
    main:
      - calls: [{ use: shell, input: { command: rm scratch.txt } }]
      - calls: [{ use: shell, input: { command: rm protected.txt } }]
      - { text: I could remove only one., optional: true }
