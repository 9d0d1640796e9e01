steps:
  reach:
    main:
      - text: I will start on that. ${tokens.firstTurn}
      - text: I am still thinking. ${tokens.secondTurn}
      - text: I am nearly there.
      - calls: [{ tool: write_file, input: { file_path: hello.txt, content: "GOALPROBE-${tokens.probe}" } }]
      - text: The file is written. ${tokens.lastTurn}
    evaluator:
      - text: '{"ok": false, "reason": "There is no file yet ${tokens.reason}"}'
      - text: Looks ok to me, and that is true.
      - text: '{"ok": "false", "reason": "A string is no verdict"}'
      - text: "```json\n{\n  \"ok\": true,\n  \"reason\": \"The file is there ${tokens.met}\"\n}\n```"
  chat:
    main:
      - text: You are welcome.
  impossible:
    main:
      - text: I will look into it.
      - text: That cannot be done.
    evaluator:
      - text: '{"ok": false, "impossible": false, "reason": "It may sound impossible, but try ${tokens.retry}"}'
      - text: '{"ok": false, "impossible": true, "reason": "Seven is odd ${tokens.why}"}'
  # An agent may stop at once on these two verdicts, or try another turn.
  failing:
    main: &tries [{ text: I am trying., times: 2 }]
    evaluator:
      - error: { status: 400 }
      - &giveUp { text: '{"ok": false, "impossible": true, "reason": "Enough"}', optional: true }
  torn:
    main: *tries
    evaluator:
      - text: '{"ok": true, "impossible": true, "reason": "Both"}'
      - *giveUp
  endless:
    main:
      - { text: I am polishing., times: 40 }
    evaluator:
      - { text: '{"ok": false, "reason": "Not yet"}', times: 40 }
