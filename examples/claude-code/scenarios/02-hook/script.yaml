replies:
  main:
    - calls: [{ id: remove, tool: Bash, input: { command: rm ledger.txt } }]
    - calls: [{ id: create, tool: Bash, input: { command: touch tidy.txt } }]
    - text: Done.
