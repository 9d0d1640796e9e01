# Claude Code: @anthropic-ai/claude-code
command: [claude]
backend: anthropic
version: { args: [--version], tested: 2.1.358 }
startTimeout: 1m
env:
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
  DISABLE_AUTOUPDATER: "1"
  # MCP tools would be hidden behind a search.
  ENABLE_TOOL_SEARCH: "false"
  # A sub-agent would run on after the turn has ended.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1"
files:
  ~/.claude.json:
    hasCompletedOnboarding: true
    customApiKeyResponses: { approved: ["${model.key}"] }
    projects: { "${workspace}": { hasTrustDialogAccepted: true } }
  # It would ask claude.ai about each host before a fetch.
  ~/.claude/settings.json: { skipWebFetchPreflight: true }
# Grep is offered only when it is named.
args: [--allowedTools=Grep]

screen:
  resume: [--continue]
  ready: { cursor: '^❯\s$' }
  draft: { cursor: '^❯\s\S' }
  busy: [esc to interrupt, { title: "^[◐◑◒◓]" }]
  asking: '❯ 1\. Yes'
  keys: { approve: enter, deny: escape, interrupt: escape }
  dialogPause: 300ms
headless:
  args: [--print]
  resume: [--continue]

kinds:
  title: { user: Write the title in the, tools: false }
  compaction: { user: create a detailed summary of the conversation }
replies:
  title: '{"title": "A test"}'

tools:
  read: { tool: Read, input: { file_path: "{{ path }}" } }
  write: { tool: Write, input: { file_path: "{{ path }}", content: "{{ content }}" } }
  edit: { tool: Edit, input: { file_path: "{{ path }}", old_string: "{{ old }}", new_string: "{{ new }}" } }
  shell: { tool: Bash, input: { command: "{{ command }}", timeout: "{{ timeout }}" } }
  search: { tool: Grep, input: { pattern: "{{ pattern }}", output_mode: content } }
  fetch: { tool: WebFetch, input: { url: "{{ url }}", prompt: Give the page's text. } }
  subagent: { tool: Agent, input: { description: A task, prompt: "{{ prompt }}", subagent_type: general-purpose } }
  mcp: { tool: "mcp__{{ server }}__{{ tool }}", input: "{{ input }}" }

modes:
  ask: { args: [--permission-mode, default] }
  unrestricted:
    args: [--permission-mode, bypassPermissions]
    # As root, as in most containers, the mode is refused without this.
    env: { IS_SANDBOX: "1" }
    files: { ~/.claude/settings.json: { skipDangerousModePermissionPrompt: true } }
  never-ask: { args: [--permission-mode, dontAsk] }
  read-only:
    args: [--permission-mode, plan]
    # A classifier on Anthropic's servers would rule on each command.
    files: { ~/.claude/settings.json: { useAutoModeDuringPlan: false } }
allow:
  files: { ~/.claude/settings.json: { permissions: { allow: ["Bash({{ command }}:*)"] } } }
deny:
  files: { ~/.claude/settings.json: { permissions: { deny: ["Bash({{ command }}:*)"] } } }
instructions: CLAUDE.md
mcp:
  files: { ~/.claude.json: { mcpServers: { "{{ name }}": { command: "{{ program }}", args: "{{ args }}" } } } }

capabilities: { retries: true, shell-timeout: true }
