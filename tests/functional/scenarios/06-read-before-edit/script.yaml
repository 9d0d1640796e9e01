steps:
  blind:
    main:
      - calls:
          - id: unread
            tool: edit_file
            input: &bump { file_path: package.json, old_string: '"1.0.0"', new_string: '"9.9.9"' }
      - calls: [{ id: retried, tool: edit_file, input: *bump }]
      - calls:
          - { tool: read_file, input: { file_path: sub/package.json } }
          - { tool: list_files, input: { pattern: package.json } }
          - { tool: grep_search, input: { pattern: private, path: package.json } }
      - calls:
          - { id: nearMiss, tool: edit_file, input: *bump }
          - { id: overwrite, tool: write_file, input: { file_path: package.json, content: "{}" } }
      - text: I was not allowed to.
  informed:
    main:
      - calls: [{ tool: read_file, input: { file_path: ./package.json } }]
      - calls: [{ tool: read_file, input: { file_path: README.md } }]
      - calls: [{ id: allowed, tool: edit_file, input: *bump }]
      - text: The version is changed.
  back:
    main:
      - calls:
          - tool: edit_file
            input: { file_path: "${workspace}/package.json", old_string: '"9.9.9"', new_string: '"1.0.0"' }
      - text: The version is back.
  look:
    main:
      - calls: [{ tool: read_file, input: { file_path: notes.txt } }]
      - text: I have read it.
  stale:
    main:
      - calls:
          - id: staleEdit
            tool: edit_file
            input: &revise { file_path: notes.txt, old_string: draft, new_string: version }
          - { id: staleWrite, tool: write_file, input: { file_path: notes.txt, content: first version } }
      - text: The file has changed.
  fresh:
    main:
      - calls: [{ tool: read_file, input: { file_path: notes.txt } }]
      - calls: [{ tool: edit_file, input: *revise }]
      - text: Now it worked.
