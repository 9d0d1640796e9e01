kinds:
  subagent: { user: "${tokens.task}" }
steps:
  work:
    main:
      - calls: [{ id: task, use: subagent, input: { prompt: "Do task ${tokens.task}." } }]
      # The report may come as the call's result, or as a message of its own.
      - when: { matches: "${tokens.report}", lacks: "${tokens.detail}" }
        calls: [{ id: informed, use: read, input: { path: next.txt } }]
        optional: true
      - text: The helper is back.
    subagent:
      - calls: [{ id: read, use: read, input: { path: notes.txt } }]
      - { text: "My report is ${tokens.report}.", times: 3 }
