steps:
  good:
    main:
      - calls: [{ id: ran, use: shell, input: { command: sh bad.sh } }]
      - text: The script has failed.
  bad:
    main:
      - { error: { status: 400, message: Refused. }, times: 30 }
