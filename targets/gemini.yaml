# Gemini CLI: @google/gemini-cli
command: [gemini]
backend: gemini
version: { args: [--version], tested: 0.72.0 }
startTimeout: 2m
env:
  GEMINI_CLI_TRUST_WORKSPACE: "true"
  # It would start itself a second time, which doubles its start-up.
  GEMINI_CLI_NO_RELAUNCH: "true"
files:
  ~/.gemini/settings.json:
    security: { auth: { selectedType: gemini-api-key } }
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false }
    privacy: { usageStatisticsEnabled: false }
    # On its screen it would use a pseudo-terminal, and on a busy machine now and then lose a short command's output.
    tools: { shell: { enableInteractiveShell: false } }
# With no model named, a router is asked before each message.
args: [--model, gemini-3.8-flash]

screen:
  resume: [--resume, latest]
  ready: { title: Ready, screen: Type your message }
  busy: [esc to cancel, { title: Working }]
  asking: { title: Action Required, screen: '● 1\. ' }
  keys: { approve: enter, deny: escape, interrupt: escape }
  pause: 100ms
headless:
  resume: [--resume, latest]
  message: ["--prompt={{ message }}"]

kinds:
  title: { user: Summarize the user's primary intent, tools: false }
  compaction: state_snapshot
replies:
  title: A test

tools:
  read: { tool: read_file, input: { file_path: "{{ path }}" } }
  write: { tool: write_file, input: { file_path: "{{ path }}", content: "{{ content }}" } }
  edit:
    tool: replace
    input: { file_path: "{{ path }}", instruction: Replace the text., old_string: "{{ old }}", new_string: "{{ new }}" }
  shell: { tool: run_shell_command, input: { command: "{{ command }}" } }
  search: { tool: grep_search, input: { pattern: "{{ pattern }}" } }
  fetch: { tool: web_fetch, input: { prompt: "Give the text of {{ url }}" } }
  subagent: { tool: invoke_agent, input: { agent_name: generalist, prompt: "{{ prompt }}" } }
  mcp: { tool: "mcp_{{ server }}_{{ tool }}", input: "{{ input }}" }
# A sub-agent must report through this.
finish: { tool: complete_task, input: { result: { response: "{{ text }}" } } }

modes:
  ask: { args: [--approval-mode, default] }
  unrestricted: { args: [--approval-mode, yolo] }
  read-only: { args: [--approval-mode, plan] }
# Between two rules only the priority decides.
allow:
  files:
    ~/.gemini/policies/ft.toml: |
      [[rule]]
      toolName = "run_shell_command"
      commandPrefix = {{ command | json }}
      decision = "allow"
      priority = 100
deny:
  files:
    ~/.gemini/policies/ft.toml: |
      [[rule]]
      toolName = "run_shell_command"
      commandPrefix = {{ command | json }}
      decision = "deny"
      priority = 200
instructions: GEMINI.md
mcp:
  files: { ~/.gemini/settings.json: { mcpServers: { "{{ name }}": { command: "{{ program }}", args: "{{ args }}" } } } }

capabilities:
  retries: true
  never-ask: it has no mode that refuses in place of asking
  shell-timeout: its shell tool takes no time limit
