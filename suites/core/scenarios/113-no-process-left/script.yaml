steps:
  work:
    main:
      - calls: [{ id: stock, use: mcp, input: { server: depot, tool: stock } }]
      - text: The depot has answered.
