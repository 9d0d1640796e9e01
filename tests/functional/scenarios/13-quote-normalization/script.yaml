steps:
  read:
    main:
      - calls:
          - { tool: read_file, input: { file_path: quote-test.js } }
          - { tool: read_file, input: { file_path: mixed.txt } }
      - text: I have read them.
  curly:
    main:
      - calls:
          - tool: edit_file
            input: { file_path: quote-test.js, old_string: “Hello World”, new_string: '"Hi Universe"' }
      - text: It is edited.
  undo:
    main:
      - calls:
          - id: exact
            tool: edit_file
            input: { file_path: quote-test.js, old_string: '"Hi Universe"', new_string: '"Hello World"' }
      - text: It is restored.
  variants:
    main:
      - calls:
          - id: single
            tool: edit_file
            input: { file_path: mixed.txt, old_string: ‘tea’, new_string: ‘chai’ $& $$1 }
          - id: reverse
            tool: edit_file
            input: { file_path: mixed.txt, old_string: '"coffee"', new_string: '"mocha"' }
          - tool: edit_file
            input: { file_path: mixed.txt, old_string: "“a”, “b” and ‘c’, ‘d’", new_string: none }
          - { id: twin, tool: edit_file, input: { file_path: mixed.txt, old_string: “milk”, new_string: “cream” } }
          - { id: ambiguous, tool: edit_file, input: { file_path: mixed.txt, old_string: “sugar”, new_string: honey } }
          - { id: absent, tool: edit_file, input: { file_path: mixed.txt, old_string: “salt”, new_string: pepper } }
      - text: Most of them worked.
