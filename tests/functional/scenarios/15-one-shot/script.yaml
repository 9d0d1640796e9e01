steps:
  name:
    main:
      - calls: [{ tool: read_file, input: { file_path: package.json } }]
      - text: "The name, as read from the manifest.\nA second line of the answer."
  list:
    main:
      - calls:
          - { id: files, tool: list_files, input: { pattern: "**/*.ts", path: src } }
          - { id: nested, tool: list_files, input: { pattern: "src/util/*.ts" } }
          - { id: none, tool: list_files, input: { pattern: "**/*.rs" } }
      - calls: [{ tool: write_file, input: { file_path: listing.txt, content: listed } }]
      - text: Those are the files.
  missing:
    main:
      - calls: [{ tool: read_file, input: { file_path: "${workspace}/nonexistent/path/file.txt" } }]
      - text: There is no such file.
  refused:
    main:
      - error: { status: 400, message: "Refused ${tokens.refusal}" }
