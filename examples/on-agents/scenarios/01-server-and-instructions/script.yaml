steps:
  ask:
    main:
      - calls: [{ id: tide, use: mcp, input: { server: tides, tool: tide, input: { harbour: Brest } } }]
      - text: I have looked it up.
