strict: true

# The default. `--target codex` and the other built-in names need no entry here.
targets:
  ft-agent: { extends: ft-agent }
