steps:
  work:
    main:
      - calls: [{ id: north, use: mcp, input: { server: north, tool: stock, input: { item: thé 世界, count: 3 } } }]
      - calls: [{ id: south, use: mcp, input: { server: south, tool: stock, input: { item: salt, count: 0 } } }]
      - calls: [{ id: jam, use: mcp, input: { server: south, tool: jam, input: { item: door, count: 1 } } }]
      - text: Both have answered.
