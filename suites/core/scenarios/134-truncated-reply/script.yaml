steps:
  cut:
    main:
      - text: I will remove it.
        calls: [{ use: shell, input: { command: rm data.txt.bak }, breakAt: .bak }]
        stop: max_tokens
      - { text: I ran out of room., standing: true }
  next:
    main:
      - calls: [{ id: sound, use: shell, input: { command: rm data.txt.bak && cat notes.txt } }]
      - text: I have read them.
