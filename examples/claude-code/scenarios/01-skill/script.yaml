replies:
  main:
    - calls:
        - { id: notes, tool: Write, input: { file_path: NOTES.md, content: "# 4.2.0" } }
        - { id: other, tool: Write, input: { file_path: OTHER.md, content: "# 4.2.0" } }
    - text: Done.
