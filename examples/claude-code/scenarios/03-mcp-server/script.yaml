replies:
  main:
    - calls:
        - { id: rope, tool: mcp__stock__locate, input: { item: rope } }
        - { id: anchors, tool: mcp__stock__locate, input: { item: anchors } }
    - text: Done.
