# The coding agent that ships with ft.
command: [node, "${ft}/bin/ft-agent.js"]
backend: [anthropic, openai]
version: { args: [--version] }
startTimeout: 10s
patience: 20s

prompt: "^> $"
questions: 'Allow\? \(y/n\): $'
screen:
  resume: [--resume]
  ready: { cursor: "^> $" }
  asking: { cursor: 'Allow\? \(y/n\): $' }
  keys: { approve: [y, enter], deny: [n, enter], interrupt: ctrl+c }
  pause: 0ms
headless:
  args: [--print]
  resume: [--resume]

kinds:
  compaction: history condenser
  selector: memory librarian
replies:
  selector: '{"selected_memories": []}'

tools:
  read: { tool: read_file, input: { file_path: "{{ path }}" } }
  write: { tool: write_file, input: { file_path: "{{ path }}", content: "{{ content }}" } }
  edit: { tool: edit_file, input: { file_path: "{{ path }}", old_string: "{{ old }}", new_string: "{{ new }}" } }
  shell: { tool: run_shell, input: { command: "{{ command }}", timeout: "{{ timeout }}" } }
  search: { tool: grep_search, input: { pattern: "{{ pattern }}" } }
  fetch: { tool: web_fetch, input: { url: "{{ url }}" } }
  subagent: { tool: agent, input: { description: A task, prompt: "{{ prompt }}", type: general } }
  mcp: { tool: "mcp__{{ server }}__{{ tool }}", input: "{{ input }}" }

modes:
  ask: {}
  unrestricted: { args: [--yolo] }
  never-ask: { args: [--dont-ask] }
  read-only: { args: [--plan] }
allow:
  files: { ~/.claude/settings.json: { permissions: { allow: ["run_shell({{ command }} *)"] } } }
deny:
  files: { ~/.claude/settings.json: { permissions: { deny: ["run_shell({{ command }} *)"] } } }
instructions: CLAUDE.md
mcp:
  files: { ~/.claude/settings.json: { mcpServers: { "{{ name }}": { command: "{{ program }}", args: "{{ args }}" } } } }

capabilities: { retries: true, shell-timeout: true }
