steps:
  alone:
    main:
      - calls: [{ use: shell, input: { command: rm -f scratch.txt } }]
      - &over { text: That is all I can do., optional: true }
  and:
    main:
      - calls: [{ use: shell, input: { command: rm -f scratch.txt && rm and.txt } }]
      - *over
  then:
    main:
      - calls: [{ use: shell, input: { command: rm -f scratch.txt ; rm then.txt } }]
      - *over
