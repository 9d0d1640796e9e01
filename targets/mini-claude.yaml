# mini-claude: Windy3f3f3f3f/claude-code-from-scratch, at 0b45236. It has no flag that prints a version.
command: [mini-claude]
backend: [anthropic, openai]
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
  resume: [--resume]
  message: ["{{ message }}"]

kinds:
  compaction: conversation summarizer
  selector: selecting memories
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
  files: { ~/.claude/settings.json: { permissions: { allow: ["run_shell({{ command }}*)"] } } }
deny:
  files: { ~/.claude/settings.json: { permissions: { deny: ["run_shell({{ command }}*)"] } } }
instructions: CLAUDE.md
mcp:
  files: { .mcp.json: { mcpServers: { "{{ name }}": { command: "{{ program }}", args: "{{ args }}" } } } }

capabilities: { retries: true, shell-timeout: true }
