targets:
  reader:
    command: [node, "${suite}/fixtures/agent.mjs"]
