# Qwen Code: @qwen-code/qwen-code. It needs Node 22.
command: [qwen]
backend: openai
version: { args: [--version], tested: 0.24.4 }
startTimeout: 2m
env: { OPENAI_MODEL: test-model }
files:
  ~/.qwen/settings.json:
    security: { auth: { selectedType: openai } }
    general: { enableAutoUpdate: false }
    privacy: { usageStatisticsEnabled: false }
    # Headless it would use pipes, and on a busy machine now and then lose a short command's output.
    tools: { shell: { enableInteractiveShell: true } }
    # Each would ask the model again after a turn has ended.
    ui: { enableFollowupSuggestions: false }
    memory: { enableManagedAutoMemory: false }

screen:
  resume: [--continue]
  ready: { cursor: "[>*] $", screen: Type your message }
  draft: { cursor: '^[>*] \S' }
  busy: [esc to cancel, { title: "^◐" }]
  asking: '› 1\. Yes'
  keys: { approve: enter, deny: escape, interrupt: escape }
headless:
  resume: [--continue]
  message: ["--prompt={{ message }}"]

kinds:
  compaction: state_snapshot
  fetch: { system: from the provided web content, tools: false }

tools:
  read: { tool: read_file, input: { file_path: "{{ path }}" } }
  write: { tool: write_file, input: { file_path: "{{ path }}", content: "{{ content }}" } }
  edit: { tool: edit, input: { file_path: "{{ path }}", old_string: "{{ old }}", new_string: "{{ new }}" } }
  shell: { tool: run_shell_command, input: { command: "{{ command }}", timeout: "{{ timeout }}" } }
  search: { tool: grep_search, input: { pattern: "{{ pattern }}" } }
  subagent:
    tool: agent
    input: { description: A task, prompt: "{{ prompt }}", subagent_type: general-purpose, run_in_background: false }
  # These two are deferred, and reached through a tool that calls others.
  fetch: { tool: tool_call, input: { name: web_fetch, arguments: { url: "{{ url }}", prompt: Give the page's text. } } }
  mcp: { tool: tool_call, input: { name: "mcp__{{ server }}__{{ tool }}", arguments: "{{ input }}" } }

modes:
  ask: { args: [--approval-mode, default] }
  unrestricted: { args: [--approval-mode, yolo] }
  read-only: { args: [--approval-mode, plan] }
allow:
  files: { ~/.qwen/settings.json: { permissions: { allow: ["run_shell_command({{ command }} *)"] } } }
deny:
  files: { ~/.qwen/settings.json: { permissions: { deny: ["run_shell_command({{ command }} *)"] } } }
instructions: QWEN.md
mcp:
  files: { ~/.qwen/settings.json: { mcpServers: { "{{ name }}": { command: "{{ program }}", args: "{{ args }}" } } } }

capabilities:
  retries: true
  shell-timeout: true
  never-ask: it has no mode that refuses in place of asking
