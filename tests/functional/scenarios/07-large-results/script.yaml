steps:
  read:
    main:
      - calls: [{ id: large, tool: read_file, input: { file_path: large-file.txt } }]
      - text: I have seen the start of it.
  later:
    main:
      - capture: { saved: "saved to (\\S*[^\\s.\\]])" }
        calls:
          - { id: original, tool: grep_search, input: { pattern: "Line 499:", path: large-file.txt } }
          - { id: copy, tool: grep_search, input: { pattern: "Line 999:", path: "${captured.saved}" } }
      - text: I found that line.
  limit:
    main:
      - calls:
          - { id: under, tool: run_shell, input: { command: cat under.txt } }
          - { id: over, tool: run_shell, input: { command: cat over.txt } }
          - { id: overAgain, tool: run_shell, input: { command: cat over.txt } }
      - text: One of them was too large.
