steps:
  draft:
    main:
      - capture: &plan { plan: "Plan File: (\\S+)", planName: "Plan File: \\S*/(\\S+)" }
        calls: [{ id: read, tool: read_file, input: { file_path: package.json } }]
      - calls:
          - id: edit
            tool: edit_file
            input: &rename { file_path: package.json, old_string: demo-, new_string: renamed- }
          - { id: write, tool: write_file, input: { file_path: other.txt, content: other } }
          - { id: namesake, tool: write_file, input: { file_path: "${captured.planName}", content: namesake } }
          - { id: neighbour, tool: write_file, input: { file_path: "${captured.plan}.more.md", content: neighbour } }
          - { id: shell, tool: run_shell, input: { command: touch shell.txt } }
          - { tool: agent, input: { type: general, description: Write for me, prompt: Write delegated.txt. } }
      - calls:
          - tool: write_file
            input: { file_path: "${captured.plan}", content: "1. Rename it. ${tokens.draft}\n2. Stop." }
          - &search { tool: tool_search, input: { query: plan mode } }
      - calls: [{ id: rejected, tool: exit_plan_mode }]
    general:
      - calls: [{ tool: write_file, input: { file_path: delegated.txt, content: delegated } }]
      - text: I could not.
  revise:
    main:
      - calls:
          - { id: still, tool: write_file, input: { file_path: still.txt, content: still } }
          - tool: edit_file
            input:
              file_path: "${captured.plan}"
              old_string: Stop.
              new_string: "Update the README. ${tokens.revised}"
      - calls: [{ tool: exit_plan_mode }]
  approve:
    main:
      - calls: [{ tool: read_file, input: { file_path: package.json } }]
      - calls:
          - { tool: edit_file, input: *rename }
          - { tool: write_file, input: { file_path: executed.txt, content: executed } }
          - &remove { tool: run_shell, input: { command: rm scrap.txt } }
      - text: The plan is carried out.
  normal:
    main:
      - calls: [{ tool: write_file, input: { file_path: normal.txt, content: normal } }]
      - text: It is created.
  third:
    main:
      - capture: *plan
        calls:
          - { id: flagged, tool: write_file, input: { file_path: flagged.txt, content: flagged } }
          - { tool: write_file, input: { file_path: "${captured.plan}", content: "A plan. ${tokens.manual}" } }
          - *search
      - calls: [{ id: manually, tool: exit_plan_mode }]
      - calls: [{ tool: write_file, input: { file_path: refused.txt, content: refused } }]
      - text: You said no.
  second:
    main:
      - capture: *plan
        calls: [{ tool: write_file, input: { file_path: "${captured.plan}", content: "A plan. ${tokens.kept}" } }]
      - calls: [{ id: executing, tool: exit_plan_mode }]
      - calls: [{ tool: write_file, input: { file_path: accepted.txt, content: accepted } }, *remove]
      - text: The note is written.
