steps:
  miss:
    main:
      - calls: [{ id: nothing, tool: tool_search, input: { query: teleport } }]
      - text: There is no such tool.
  narrow:
    main:
      - calls: [{ id: one, tool: tool_search, input: { query: ENTER_PLAN } }]
      - text: I found one.
  search:
    main:
      - calls: [{ id: both, tool: tool_search, input: { query: plan mode } }]
      - text: I found them.
  use:
    main:
      - calls: [{ id: entered, tool: enter_plan_mode }]
      - calls: [{ id: write, tool: write_file, input: { file_path: early.txt, content: too early } }]
      - text: I am planning now.
