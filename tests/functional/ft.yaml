strict: true

# A coding agent on a terminal. `--agent "COMMAND"` puts another build in ft-agent's place, so each kind of request
# lists two markers: ft-agent's, then mini-claude's.
targets:
  agent:
    command: [node, "${ft}/bin/ft-agent.js"]
    prompt: "^> $"
    questions:
      - 'Allow\? \(y/n\): $'
      - 'Enter choice \(1-4\): $'
      - 'Feedback \(what to change\): $'
    startTimeout: 10s
    patience: 20s
    kinds:
      main: [You are ft-agent, You are Mini Claude Code]
      explore: [read-only code scout, file search specialist]
      plan: [implementation planner, You are a Plan agent]
      general: [delegated worker, You are an agent for]
      selector: [memory librarian, selecting memories]
      evaluator: [goal referee, evaluating a hook condition]
      classifier: [action gatekeeper, security monitor]
      compaction: [history condenser, conversation summarizer]
