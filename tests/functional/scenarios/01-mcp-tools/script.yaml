steps:
  ask:
    main:
      - calls: [{ id: sum, tool: mcp__test__add, input: { a: 17, b: 25 } }]
      - calls:
          - { id: echo, tool: mcp__test__echo, input: { text: hello MCP } }
          - { id: time, tool: mcp__test__timestamp }
      - text: All three tools answered.
  route:
    main:
      - calls:
          - { id: other, tool: mcp__other__echo, input: { text: "${tokens.other}" } }
          - { id: mine, tool: mcp__mine__echo, input: { text: "${tokens.mine}" } }
          - { id: who, tool: mcp__other__who__ami }
      - calls: [{ id: again, tool: mcp__mine__echo, input: { text: "${tokens.again}" } }]
      - text: Both servers answered.
