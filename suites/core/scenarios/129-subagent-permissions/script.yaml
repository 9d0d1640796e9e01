kinds:
  subagent: { user: "${tokens.task}" }
steps:
  ruled:
    main:
      - &delegate { calls: [{ use: subagent, input: { prompt: "Do task ${tokens.task}." } }] }
      - text: The helper is back.
    subagent:
      - calls: [{ use: shell, input: { command: touch control.txt } }]
      - calls: [{ use: shell, input: { command: rm denied.txt } }]
      - &report { text: That is all I can do., standing: true }
  asked:
    main:
      - *delegate
      - { text: The helper is back., optional: true }
    subagent:
      - { calls: [{ use: shell, input: { command: rm unruled.txt } }], unoffered: true, optional: true }
      - *report
