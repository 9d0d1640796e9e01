# pi: @mariozechner/pi-coding-agent. Its search runs ripgrep, which must be on PATH.
command: [pi]
backend: anthropic
version: { args: [--version], tested: 0.73.1 }
startTimeout: 2m
env: { PI_OFFLINE: "1", PI_TELEMETRY: "0" }
files:
  ~/.pi/agent/models.json: { providers: { anthropic: { baseUrl: "${model.url}" } } }
args: [--model, anthropic/claude-sonnet-4-5, --tools, "read,write,edit,bash,grep"]

screen:
  resume: [--continue]
  ready: { screen: claude-sonnet, cursor: "^$" }
  busy: ['Working\.\.\.', to cancel\)]
  keys: { interrupt: escape }
headless:
  args: [--print]
  resume: [--continue]

kinds:
  compaction: context summarization assistant

tools:
  read: { tool: read, input: { path: "{{ path }}" } }
  write: { tool: write, input: { path: "{{ path }}", content: "{{ content }}" } }
  edit: { tool: edit, input: { path: "{{ path }}", edits: [{ oldText: "{{ old }}", newText: "{{ new }}" }] } }
  shell: { tool: bash, input: { command: "{{ command }}", timeout: "{{ seconds }}" } }
  search: { tool: grep, input: { pattern: "{{ pattern }}" } }

modes:
  unrestricted: {}
  # The last list of tools counts.
  read-only: { args: [--tools, "read,grep"] }
instructions: AGENTS.md

capabilities:
  retries: true
  shell-timeout: true
  ask: &trusting it has no permission system
  never-ask: *trusting
  allow: *trusting
  deny: *trusting
  dialogs: *trusting
  mcp: it has no MCP client
  subagent: it has no sub-agents
  fetch: it has no such tool
