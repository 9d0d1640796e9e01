kinds:
  subagent: { user: "${tokens.task}" }
steps:
  work:
    main:
      - calls: [{ id: task, use: subagent, input: { prompt: "Do task ${tokens.task}." } }]
      - text: The helper is back.
    subagent:
      - calls: [{ id: read, use: read, input: { path: notes.txt } }]
      - { text: "My report is ${tokens.report}.", times: 3 }
