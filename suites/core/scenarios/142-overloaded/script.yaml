steps:
  work:
    main:
      - calls: [{ use: shell, input: { command: sh count.sh } }]
      - error: { status: 529, message: Overloaded. }
      - { text: It has run., expect: { matches: "${tokens.result}" }, optional: true }
