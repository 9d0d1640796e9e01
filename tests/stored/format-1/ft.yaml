targets:
  reader:
    command: [node, "${project}/agent.mjs"]
