steps:
  first:
    main:
      - capture: { memory: "`([^`\\n]*/memory)/?`" }
        usage: { input: 11000, output: 300 }
        calls:
          - tool: write_file
            input:
              file_path: ${captured.memory}/user_editor.md
              content: "---\nname: editor\ndescription: Uses ${tokens.editor}\ntype: user\n---\nA note.\n"
          - tool: write_file
            input:
              file_path: ${captured.memory}/project_release.md
              content: "---\nname: release\ndescription: Ships on ${tokens.day}\ntype: project\n---\nA note.\n"
      - { text: Both are saved., usage: { input: 12000, output: 50 } }
  second:
    main:
      - calls: [{ tool: read_file, input: { file_path: README.md } }]
        usage: { input: 13000, output: 400 }
      - { text: I have read it., usage: { input: 14100, output: 270 } }
  compact:
    compaction:
      - text: The summary is ${tokens.summary}.
  after:
    main:
      - text: We were reading.
  planning:
    main:
      - calls: [{ id: blocked, tool: write_file, input: { file_path: planning.txt, content: planning } }]
      - text: I may not write yet.
  working:
    main:
      - calls:
          - { tool: write_file, input: { file_path: working.txt, content: working } }
          - { tool: run_shell, input: { command: rm README.md } }
      - text: Both are done.
  fresh:
    main:
      - { text: Hello., usage: { input: 1000, output: 0, cacheRead: 20000 } }
  short:
    main:
      - { text: Hello again., usage: { input: 0, output: 0 } }
  compactShort:
    compaction:
      - text: Two greetings.
replies:
  selector:
    - { text: '{"selected_memories": []}', standing: true, usage: { input: 0, output: 0 } }
