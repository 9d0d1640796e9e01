strict: true
servers:
  memory:
    # It is installed with ft's development dependencies. A server of your own starts from ${project}.
    command: [node, "${ft}/node_modules/@modelcontextprotocol/server-memory/dist/index.js"]
    # By default it keeps its graph beside its code, where all scenarios would share it.
    env: { MEMORY_FILE_PATH: "${workspace}/graph.jsonl" }
