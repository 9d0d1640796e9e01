# opencode: opencode-ai. Its search runs ripgrep, which must be on PATH.
command: [opencode]
backend: openai
version: { args: [--version], tested: 1.19.5 }
startTimeout: 2m
patience: 90s
env:
  OPENCODE_DISABLE_AUTOUPDATE: "1"
  OPENCODE_DISABLE_MODELS_FETCH: "1"
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
  OPENCODE_DISABLE_DEFAULT_PLUGINS: "1"
  npm_config_offline: "true"
files:
  # These two tell it that its plugin package is installed, which it would otherwise try at every start.
  ~/.config/opencode/node_modules/.keep: ""
  ~/.config/opencode/package-lock.json: { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }
  ~/.config/opencode/opencode.json:
    model: ft/m
    share: disabled
    provider:
      ft:
        npm: "@ai-sdk/openai-compatible"
        options: { baseURL: "${model.url}/v1", apiKey: "${model.key}" }
        models: { m: { limit: { context: 200000, output: 32000 } } }

screen:
  resume: [--continue]
  ready: { cursor: '^\s*┃  $' }
  busy: esc (again to )?interrupt
  asking: Permission required
  keys: { approve: enter, deny: escape, interrupt: [escape, escape] }
headless:
  args: [run]
  resume: [--continue]

kinds:
  title: title generator
  compaction: { system: summariz, tools: false }
replies:
  title: A test

tools:
  read: { tool: read, input: { filePath: "{{ path }}" } }
  write: { tool: write, input: { filePath: "{{ path }}", content: "{{ content }}" } }
  edit: { tool: edit, input: { filePath: "{{ path }}", oldString: "{{ old }}", newString: "{{ new }}" } }
  shell: { tool: bash, input: { command: "{{ command }}", timeout: "{{ timeout }}" } }
  search: { tool: grep, input: { pattern: "{{ pattern }}" } }
  fetch: { tool: webfetch, input: { url: "{{ url }}" } }
  subagent: { tool: task, input: { description: A task, prompt: "{{ prompt }}", subagent_type: general } }
  mcp: { tool: "{{ server }}_{{ tool }}", input: "{{ input }}" }

# The last rule that matches wins, and the rules are added after the mode.
modes:
  ask:
    files: { ~/.config/opencode/opencode.json: { permission: { edit: ask, bash: { "*": ask } } } }
  unrestricted:
    files: { ~/.config/opencode/opencode.json: { permission: { edit: allow, bash: { "*": allow } } } }
  never-ask:
    files: { ~/.config/opencode/opencode.json: { permission: { edit: deny, bash: { "*": deny } } } }
  read-only: { args: [--agent, plan] }
allow:
  files: { ~/.config/opencode/opencode.json: { permission: { bash: { "{{ command }} *": allow } } } }
deny:
  files: { ~/.config/opencode/opencode.json: { permission: { bash: { "{{ command }} *": deny } } } }
instructions: AGENTS.md
mcp:
  files:
    ~/.config/opencode/opencode.json:
      { mcp: { "{{ name }}": { type: local, command: ["{{ program }}", "{{ args }}"] } } }

capabilities: { retries: true, shell-timeout: true }
