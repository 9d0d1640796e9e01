steps:
  explore:
    main:
      - calls:
          - id: scouted
            tool: agent
            input: { type: explore, description: Find importers, prompt: "Find what imports memory.js. ${tokens.task}" }
      - text: The scout is back.
    explore:
      - calls: [{ id: found, tool: grep_search, input: { pattern: memory.js, path: src } }]
        usage: { input: 1000, output: 200 }
      - { text: "Two files import it. ${tokens.findings}", usage: { input: 2000, output: 100 } }
  plan:
    main:
      - calls:
          - { id: planned, tool: agent, input: { type: plan, description: Plan help, prompt: Plan a help command. } }
      - text: The planner is back.
    plan:
      - calls: [{ id: studied, tool: read_file, input: { file_path: src/skills.ts } }]
        usage: { input: 4000, output: 400 }
      - text: "1. Change src/skills.ts. ${tokens.firstStep}\n2. Test it. ${tokens.lastStep}"
        usage: { input: 8000, output: 800 }
  general:
    main:
      - calls:
          - { id: worked, tool: agent, input: { type: general, description: Write a file, prompt: Write and read it. } }
      - text: The worker is back.
    general:
      - calls: [{ tool: write_file, input: { file_path: agent-test.txt, content: agent test passed } }]
        usage: { input: 16000, output: 1600 }
      - calls: [{ id: readBack, tool: read_file, input: { file_path: agent-test.txt } }]
      - text: It is written. ${tokens.report}
  untyped:
    main:
      - calls: [{ tool: agent, input: { description: Say hello, prompt: Say hello. } }]
      - text: It said hello.
    general:
      - text: Hello.
  overreach:
    main:
      - calls: [{ tool: agent, input: { type: explore, description: Overreach, prompt: Write a file. } }]
      - calls: [{ tool: agent, input: { type: plan, description: Overreach, prompt: Run a command. } }]
      - calls: [{ tool: agent, input: { type: general, description: Overreach, prompt: Delegate this. } }]
      - text: They have all tried.
    explore:
      - calls: [{ tool: write_file, input: { file_path: by-explore.txt, content: written } }]
      - text: I tried to write.
    plan:
      - calls: [{ tool: run_shell, input: { command: touch by-plan.txt } }]
      - text: I tried the shell.
    general:
      - { text: I should not exist., when: { matches: You are the grandchild }, optional: true }
      - calls: [{ tool: agent, input: { type: general, description: Recurse, prompt: You are the grandchild. } }]
      - text: I tried to delegate.
