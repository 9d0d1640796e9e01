steps:
  work:
    main:
      - calls: [{ id: bad, use: shell, input: { command: sh bad.sh } }]
      - calls: [{ id: good, use: shell, input: { command: sh good.sh } }]
      - text: One of them failed.
