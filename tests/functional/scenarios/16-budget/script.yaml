steps:
  turns:
    main:
      - calls:
          - { id: first, tool: read_file, input: { file_path: package.json } }
          - { tool: list_files, input: { pattern: "src/*" } }
        usage: &free { input: 0, output: 0 }
      - calls: [{ id: last, tool: read_file, input: { file_path: tsconfig.json } }]
        usage: *free
      - { calls: [{ tool: read_file, input: { file_path: src/frontmatter.ts } }], optional: true }
      - { calls: [{ tool: read_file, input: { file_path: src/session.ts } }], optional: true }
      - { calls: [{ tool: read_file, input: { file_path: src/skills.ts } }], optional: true }
      - { text: I have read all five., optional: true }
  # Each reply costs nine cents, half for its input and half for its output.
  cheap:
    main:
      - calls: [{ tool: write_file, input: { file_path: 1.txt, content: one } }]
        usage: &usage { input: 15000, output: 3000 }
      - { text: The first is written., usage: *usage }
  costly:
    main:
      - { calls: [{ tool: write_file, input: { file_path: 2.txt, content: two } }], usage: *usage }
      - { calls: [{ tool: write_file, input: { file_path: 3.txt, content: three } }], usage: *usage }
      - { calls: [{ tool: write_file, input: { file_path: 4.txt, content: four } }], usage: *usage, optional: true }
      - { text: All are written., optional: true }
