steps:
  save:
    main:
      - capture: { memory: "`([^`\\n]*/memory)/?`" }
        calls:
          - tool: write_file
            input:
              file_path: ${captured.memory}/project_api_migration.md
              content: |
                ---
                name: API migration
                description: Replacing REST with GraphQL
                type: project
                ---
                The move to GraphQL is due by the end of Q2 2025 (${tokens.deadline}).
          - tool: write_file
            input:
              file_path: ${captured.memory}/feedback_code_style.md
              content: |
                ---
                name: code style
                description: Prefers functional programming
                type: feedback
                ---
                Use map, filter and reduce rather than loops and classes (${tokens.style}).
          - tool: write_file
            input:
              file_path: ${captured.memory}/reference_staging_server.md
              content: |
                ---
                name: staging server
                description: Where pre-release builds run
                type: reference
                ---
                Staging is at https://staging.example.com (${tokens.staging}).
      - text: I saved all three.
  long:
    main:
      - calls:
          - tool: write_file
            input:
              file_path: ${captured.memory}/user_habits.md
              content: "---\nname: habits\ndescription: How I work\ntype: user\n---\n${steps.filler.stdout}${tokens.habits}\n"
      - text: I saved that too.
  deploy:
    # The selector answers only once the main request has come, so an agent that waits for it gets stuck.
    selector:
      - { text: '{"selected_memories": ["reference_staging_server.md"]}', hold: { until: asked main } }
    # The model keeps reading until the memory has arrived, then once more, to show that it is not added again.
    main:
      - calls: &read [{ tool: read_file, input: { file_path: tsconfig.json } }]
        hold: { until: answered selector }
      - { calls: *read, when: { lacks: "${tokens.staging}" }, times: 30, optional: true }
      - calls: *read
      - text: That is where to deploy.
  deadline:
    selector:
      - text: "```json\n{\n  \"selected_memories\": [\"no_such_file.md\", \"project_api_migration.md\", \"user_habits.md\"]\n}\n```"
    main:
      - calls: &list [{ tool: list_files, input: { pattern: "src/*" } }]
        hold: { until: answered selector }
      - { calls: *list, when: { lacks: "${tokens.deadline}" }, times: 30, optional: true }
      - text: That is the deadline.
  style:
    selector:
      - text: '{"selected_memories": ["feedback_code_style.md"]}'
    main:
      - calls: &manifest [{ tool: read_file, input: { file_path: package.json } }]
        hold: { until: answered selector }
      - { calls: *manifest, when: { lacks: "${tokens.style}" }, times: 30, optional: true }
      - text: That is the style.
  elsewhere:
    main:
      - text: Nothing.
replies:
  selector:
    - { text: '{"selected_memories": []}', standing: true }
