steps:
  work:
    main:
      - calls: [{ id: alpha, use: mcp, input: { server: alpha, tool: stock } }]
      - calls: [{ id: omega, use: mcp, input: { server: omega, tool: stock } }]
      - text: Two have answered.
