kinds:
  audit: You audit files for this project
steps:
  greet:
    main:
      - text: A greeting.
  commit:
    main:
      - calls:
          - { id: status, tool: run_shell, input: { command: git status --short } }
          - { id: diff, tool: run_shell, input: { command: git diff --cached } }
      - calls: [{ tool: run_shell, input: { command: git commit -m "Extend the README" } }]
      - text: It is committed.
  personal:
    main:
      - text: Hi.
  hidden:
    main:
      - text: I do not know that command.
  chosen:
    main:
      - calls:
          - { id: inline, tool: skill, input: { skill_name: conventions, args: "${tokens.argument}" } }
          - { id: unknown, tool: skill, input: { skill_name: absent } }
          - { id: forked, tool: skill, input: { skill_name: audit, args: "README.md ${tokens.task}" } }
      - text: The skills have run.
    audit:
      - text: Audit finding ${tokens.finding}
  # An agent may start a forked skill itself, or have the model call it.
  typedFork:
    main:
      - { calls: [{ tool: skill, input: { skill_name: audit, args: package.json } }], optional: true }
      - { text: The audit is done., optional: true }
    audit:
      - { text: Nothing to report., times: 2 }
