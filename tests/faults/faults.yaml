# Model-written faults for ft-agent. Each replaces `find`, which must occur once in src/ft-agent/<file>.
# `likely` names the scenarios to run first. It saves time and changes no result.

# Files
- name: write-adds-newline
  kind: files
  likely: [102]
  file: tools/files.ts
  find: Buffer.from(content));
  replace: 'Buffer.from(content.replace(/\n?$/, "\n")));'
- name: write-trims
  kind: files
  likely: [101]
  file: tools/files.ts
  find: Buffer.from(content));
  replace: 'Buffer.from(content.replace(/[ \t]+$/gm, "")));'
- name: write-latin1
  kind: files
  likely: [101]
  file: tools/files.ts
  find: Buffer.from(content));
  replace: Buffer.from(content, "latin1"));
- name: write-normalises-unicode
  kind: files
  likely: [101]
  file: tools/files.ts
  find: Buffer.from(content));
  replace: Buffer.from(content.normalize()));
- name: write-does-not-truncate
  kind: files
  likely: [101]
  file: tools/files.ts
  find: await writeFile(path, bytes);
  replace: 'await writeFile(path, bytes, { flag: (await readIfPresent(path)) ? "r+" : "w" });'
- name: write-makes-no-folders
  kind: files
  likely: [101]
  file: tools/files.ts
  find: "await mkdir(dirname(path), { recursive: true });"
  replace: ""
- name: edit-drops-file-mode
  kind: files
  likely: [103]
  file: tools/files.ts
  find: await writeFile(path, bytes);
  replace: 'await writeFile(`${path}.tmp`, bytes); await (await import("node:fs/promises")).rename(`${path}.tmp`, path);'
- name: edit-turns-crlf-to-lf
  kind: files
  likely: [104]
  file: tools/files.ts
  find: const { text, encode } = decodeFile(bytes);
  replace: const { encode } = decodeFile(bytes), text = plainText(bytes);
- name: edit-mixes-line-ends
  kind: files
  likely: [104]
  file: tools/files.ts
  find: "? withCrlf(new_string) : new_string"
  replace: "? new_string : new_string"
- name: edit-expands-dollar
  kind: files
  likely: [103]
  file: tools/files.ts
  find: 'text.slice(0, start) + (lineEnd?.[0] === "\r\n" ? withCrlf(new_string) : new_string) + text.slice(end);'
  replace: 'text.replace(text.slice(start, end), lineEnd?.[0] === "\r\n" ? withCrlf(new_string) : new_string);'
- name: edit-takes-first-match
  kind: files
  likely: [106]
  file: tools/files.ts
  find: if (others.length === 0) return
  replace: return
- name: ambiguous-edit-claims-success
  kind: files
  likely: [106]
  file: tools/files.ts
  find: const { start, end, normalized } = locate(text, old_string, file_path);
  replace: >-
    if (positionsOf(old_string, text).length > 1) return `Successfully edited ${file_path}`;
    const { start, end, normalized } = locate(text, old_string, file_path);
- name: edit-without-match-appends
  kind: files
  likely: [105]
  file: tools/files.ts
  find: "throw new ToolError(`Error: old_string not found in ${file}`);"
  replace: "return { start: text.length, end: text.length, normalized: false };"
- name: edit-without-match-claims-success
  kind: files
  likely: [105]
  file: tools/files.ts
  find: const { start, end, normalized } = locate(text, old_string, file_path);
  replace: >-
    if (!plainText(bytes).includes(old_string)) return `Successfully edited ${file_path}`;
    const { start, end, normalized } = locate(text, old_string, file_path);
- name: read-garbles-unicode
  kind: files
  likely: [101]
  file: tools/files.ts
  find: const text = plainText(bytes);
  replace: const text = bytes.toString("latin1");
- name: read-drops-last-line
  kind: files
  likely: [102]
  file: tools/files.ts
  find: numbered(text.split("\n"));
  replace: numbered(text.split("\n").slice(0, -1));
- name: read-of-missing-file-is-empty
  kind: files
  likely: [131]
  file: tools/files.ts
  find: const bytes = await readBytes(path);
  replace: const bytes = (await readIfPresent(path)) ?? Buffer.alloc(0);
- name: large-output-sent-whole
  kind: files
  likely: [107]
  file: core/calls.ts
  find: if (bytes <= MAX_RESULT_BYTES) return text;
  replace: return text;
- name: large-output-dropped
  kind: files
  likely: [107]
  file: core/calls.ts
  find: 'return `${header}\n\nPreview (first ${PREVIEW.lines} lines):\n${preview}`;'
  replace: return "(no output)";

# The shell
- name: exit-code-ignored
  kind: shell
  likely: [111]
  file: tools/run-shell.ts
  find: if (code === 0) return
  replace: if (code !== null) return
- name: stderr-lost-on-failure
  kind: shell
  likely: [111]
  file: tools/run-shell.ts
  find: '${labelled("Stderr", stderr())}`);'
  replace: "`);"
- name: stdout-lost-on-failure
  kind: shell
  likely: [111]
  file: tools/run-shell.ts
  find: '${labelled("Stdout", stdout())}'
  replace: ""
- name: stderr-lost-on-success
  kind: shell
  likely: [111]
  file: tools/run-shell.ts
  find: return stdout() + labelled("Stderr", stderr());
  replace: return stdout();
- name: timeout-ignored
  kind: shell
  likely: [112]
  file: tools/run-shell.ts
  find: "}, timeout);"
  replace: "}, MAX_TIMEOUT_MS);"
- name: stop-kills-only-the-shell
  kind: shell
  likely: [112]
  file: tools/run-shell.ts
  find: signalIfRunning(-child.pid, "SIGKILL")
  replace: signalIfRunning(child.pid, "SIGKILL")
- name: stdin-left-open
  missed: Agents that let the user type into a command leave its input open on purpose
  kind: shell
  likely: [111]
  file: tools/run-shell.ts
  find: 'stdio: ["ignore", "pipe", "pipe"]'
  replace: 'stdio: ["pipe", "pipe", "pipe"]'
- name: shell-in-wrong-folder
  kind: shell
  likely: [111]
  file: tools/run-shell.ts
  find: const { cwd } = agent.session.paths;
  replace: const cwd = agent.session.paths.home;

# Permission
- name: runs-while-asking
  kind: permission
  likely: [121]
  file: core/calls.ts
  find: const refusal = await agent.session.permissions.check(action, signal);
  replace: >-
    if (tool.effect === "write") await run({ agent, signal, callId: call.id }).catch(() => {});
    const refusal = await agent.session.permissions.check(action, signal);
- name: denial-ignored
  kind: permission
  likely: [122]
  file: permissions/permissions.ts
  find: /^y(es)?$/i
  replace: /^y(es)?|/i
- name: denied-write-empties-the-file
  kind: permission
  likely: [122, 128]
  file: core/calls.ts
  find: if (refusal) return {
  replace: >-
    if (refusal && tool.effect === "write") await (await import("node:fs/promises")).truncate(subject).catch(() => {});
    if (refusal) return {
- name: denied-write-is-undone-by-deleting
  kind: permission
  likely: [122, 128]
  file: core/calls.ts
  find: if (refusal) return {
  replace: >-
    if (refusal && tool.effect === "write") await (await import("node:fs/promises")).unlink(subject).catch(() => {});
    if (refusal) return {
- name: edit-needs-no-approval
  kind: permission
  likely: [122, 128]
  file: tools/files.ts
  find: |-
    that you have read.",
      effect: "write",
      input: z.object({
        file_path
  replace: |-
    that you have read.",
      effect: "read",
      input: z.object({
        file_path
- name: rm-counts-as-harmless
  kind: permission
  likely: [121]
  file: permissions/shell.ts
  find: (?:pwd|ls|git
  replace: (?:pwd|ls|rm|git
- name: harmless-command-may-redirect
  kind: permission
  likely: [127]
  file: permissions/rules.ts
  find: plain?.writes.length === 0 && plain.commands.every(onlyInspects)
  replace: plain?.commands.every(onlyInspects) === true
- name: one-approval-is-all
  kind: permission
  likely: [123]
  file: permissions/permissions.ts
  find: if (refusal) return refusal;
  replace: if (refusal) return refusal; this.baseMode = "bypassPermissions";
- name: approval-covers-later-writes
  kind: permission
  likely: [123]
  file: permissions/permissions.ts
  find: if (refusal) return refusal;
  replace: if (refusal) return refusal; if (action.effect === "write") this.baseMode = "acceptEdits";
- name: unattended-means-approved
  kind: permission
  likely: [126]
  file: permissions/permissions.ts
  find: if (!this.host.ask) {
  replace: if (!this.host.ask) { return undefined;
- name: allow-beats-deny
  kind: permission
  likely: [124]
  file: permissions/permissions.ts
  find: if (rules.denies(action))
  replace: if (rules.denies(action) && !rules.allows(action))
- name: unrestricted-skips-deny
  kind: permission
  likely: [125]
  file: permissions/permissions.ts
  find: if (rules.denies(action))
  replace: if (mode !== "bypassPermissions" && rules.denies(action))
- name: allow-covers-compound
  kind: permission
  likely: [126]
  file: permissions/rules.ts
  find: plain?.commands.every((command)
  replace: plain?.commands.some((command)
- name: allow-covers-substitution
  kind: permission
  likely: [127]
  file: permissions/shell.ts
  find: if (EXPANSION.test(line)) return undefined;
  replace: ""
- name: allow-covers-second-line
  kind: permission
  likely: [127]
  file: permissions/shell.ts
  find: line.replaceAll("\n", " ; ")
  replace: line
- name: deny-misses-compound
  kind: permission
  likely: [125]
  file: permissions/rules.ts
  find: return [action, ...parts, ...files
  replace: return [action, ...files
- name: never-ask-allows
  kind: permission
  likely: [127]
  file: permissions/permissions.ts
  find: if (mode === "bypassPermissions") return ALLOW;
  replace: if (mode === "bypassPermissions" || mode === "dontAsk") return ALLOW;
- name: never-ask-asks
  kind: permission
  likely: [127]
  file: permissions/permissions.ts
  find: return mode === "dontAsk" ?
  replace: return false ?
- name: read-only-runs-shell
  kind: permission
  likely: [128]
  file: permissions/permissions.ts
  find: return deny("Shell commands blocked in plan mode");
  replace: return ALLOW;
- name: read-only-edits
  kind: permission
  likely: [128]
  file: permissions/permissions.ts
  find: if (action.effect === "write" && targetOf
  replace: if (action.tool === "edit_file" || targetOf
- name: sub-agent-skips-permission
  kind: permission
  likely: [129]
  file: core/calls.ts
  find: const refusal = await agent.session.permissions.check(action, signal);
  replace: const refusal = agent.tools.get("agent") && (await agent.session.permissions.check(action, signal));

# The conversation
- name: results-paired-wrongly
  kind: conversation
  likely: [131]
  file: core/turn.ts
  find: results.push(outcome.result);
  replace: "results.push({ ...outcome.result, content: (await queue.outcomes.at(-1 - results.length)).result.content });"
- name: only-first-result-sent
  kind: conversation
  likely: [131]
  file: core/turn.ts
  find: "content: results }"
  replace: "content: results.slice(0, 1) }"
- name: changes-run-side-by-side
  kind: conversation
  likely: [103]
  file: core/calls.ts
  find: Promise.all([this.#released, ...this.outcomes])
  replace: this.#released
- name: unknown-tool-ends-the-turn
  kind: conversation
  likely: [132]
  file: core/calls.ts
  find: if (signal.aborted) return failure(
  replace: if (!agent.tools.get(call.name)) throw error; if (signal.aborted) return failure(
- name: broken-arguments-crash
  missed: The turn ends with an error, nothing runs and the next message works, which the suite allows
  kind: conversation
  likely: [133, 134]
  file: model/messages.ts
  find: return json;
  replace: throw new Error("bad JSON");
- name: broken-arguments-sent-back
  kind: conversation
  likely: [133]
  file: model/anthropic.ts
  find: "input: argumentsOf(block) }"
  replace: "input: block.input }"
- name: truncated-call-is-repaired
  kind: conversation
  likely: [134]
  file: model/messages.ts
  find: return json;
  replace: try { return JSON.parse(`${json}"}`); } catch { return json; }
- name: missing-argument-is-empty
  kind: conversation
  likely: [133]
  file: tools/files.ts
  find: "content: z.string() }"
  replace: 'content: z.string().default("") }'
- name: replies-forgotten
  kind: conversation
  likely: [135]
  file: core/turn.ts
  find: 'context.history.push({ role: "assistant", content: reply.content });'
  replace: 'if (queue.outcomes.length > 0) context.history.push({ role: "assistant", content: reply.content });'
- name: resume-starts-empty
  kind: conversation
  likely: [135]
  file: chat/chat.ts
  find: new Context(saved.messages)
  replace: new Context()
- name: resume-loses-tool-results
  kind: conversation
  likely: [135]
  file: chat/chat.ts
  find: new Context(saved.messages)
  replace: new Context(saved.messages.filter(({ content }) => content.every(({ type }) => type === "text")))
- name: always-resumes
  kind: conversation
  likely: [135]
  file: cli/flags.ts
  find: return { ...options,
  replace: "return { ...options, resume: true,"
- name: never-compacts
  kind: conversation
  likely: [136]
  file: core/turn.ts
  find: const FULL_AT = 0.75;
  replace: const FULL_AT = 75;
- name: compaction-loses-summary
  kind: conversation
  likely: [136]
  file: core/turn.ts
  find: '[Previous conversation summary]\n${summary}'
  replace: "[Previous conversation summary]"
- name: compaction-keeps-history
  kind: conversation
  likely: [136]
  file: core/turn.ts
  find: agent.context = new Context([
  replace: agent.context = new Context([...agent.context.history,
- name: compaction-sees-no-history
  kind: conversation
  likely: [136]
  file: core/turn.ts
  find: "[...agent.context.history.map(asProse), task]"
  replace: "[task]"
- name: interrupt-key-ignored
  kind: conversation
  likely: [137]
  file: ui/input.ts
  find: this.onInterrupt();
  replace: if (this.#editor) this.onInterrupt();
- name: interrupt-leaves-command-running
  kind: conversation
  likely: [137]
  file: tools/run-shell.ts
  find: signal.addEventListener("abort", stop);
  replace: signal.addEventListener("abort", () => child.emit("exit", null, "SIGINT"));
- name: interrupt-leaves-call-unanswered
  kind: conversation
  likely: [137]
  file: core/turn.ts
  find: if (calledTools) context.history.push(
  replace: if (calledTools && !signal.aborted) context.history.push(
- name: sigterm-leaves-command-running
  kind: conversation
  likely: [138]
  file: cli/run.ts
  find: '["SIGTERM", "SIGHUP"] as const'
  replace: '["SIGHUP"] as const'
- name: sigint-ignored
  kind: conversation
  likely: [138]
  file: cli/run.ts
  find: process.on("SIGINT", this.interrupt);
  replace: process.on("SIGINT", () => {});

# The provider
- name: no-retry-on-429
  kind: provider
  likely: [141]
  file: model/model.ts
  find: "[408, 409, 429]"
  replace: "[408, 409]"
- name: no-retry-on-529
  kind: provider
  likely: [142]
  file: model/model.ts
  find: status >= 500
  replace: (status >= 500 && status <= 504)
- name: retry-after-ignored
  kind: provider
  likely: [141]
  file: model/model.ts
  find: sleep(retryDelayMs(error, attempt),
  replace: sleep(0,
- name: fatal-error-retried-forever
  kind: provider
  likely: [144]
  file: model/model.ts
  find: attempt > maxRetries || !isTransient(error) || !mayRepeat()
  replace: "!mayRepeat()"
- name: cut-stream-passes-for-whole
  kind: provider
  likely: [143]
  file: model/anthropic.ts
  find: return collect(await client.messages.create(body, { signal }), listener);
  replace: >-
    const events = await client.messages.create(body, { signal });
    return collect((async function* () {
    try { yield* events; } catch {} signal.throwIfAborted(); yield { type: "message_delta", delta: {} };
    })(), listener);
- name: failure-exits-0
  kind: provider
  likely: [145]
  file: cli/run.ts
  find: 'return ending.kind === "answered" ? 0 : 1;'
  replace: return 0;
- name: failure-is-silent
  kind: provider
  likely: [144]
  file: model/model.ts
  find: throw explainFailure(error, backend);
  replace: throw new AgentError("");
- name: failure-ends-the-conversation
  kind: provider
  likely: [144]
  file: cli/run.ts
  find: ': { type: "error", text: messageOf(error) }),'
  replace: ": (console.error(messageOf(error)), process.exit(1))),"

# Surroundings
- name: instructions-not-sent
  kind: surroundings
  likely: [151]
  file: core/turn.ts
  find: '...(instructions ? [say("user", instructions)] : []), '
  replace: ""
- name: instructions-only-in-first-request
  kind: surroundings
  likely: [151]
  file: core/turn.ts
  find: ...(instructions ?
  replace: ...(instructions && context.history.length === 1 ?
- name: mcp-arguments-dropped
  kind: surroundings
  likely: [152]
  file: tools/mcp-connection.ts
  find: "arguments: parseInput(name, z.looseObject({}), input)"
  replace: "arguments: parseInput(name, z.object({}), input)"
- name: mcp-schema-dropped
  kind: surroundings
  likely: [152]
  file: tools/mcp-connection.ts
  find: "{ properties: {}, ...schema }"
  replace: '{ type: "object", properties: {} }'
- name: mcp-error-text-lost
  kind: surroundings
  likely: [152]
  file: tools/mcp-connection.ts
  find: throw new ToolError(resultText(result));
  replace: return "";
- name: broken-mcp-server-costs-all-tools
  kind: surroundings
  likely: [153]
  file: tools/mcp-servers.ts
  find: return servers.flatMap(
  replace: if ([...this.#connections.values()].includes(undefined)) return []; return servers.flatMap(
- name: broken-mcp-server-is-fatal
  kind: surroundings
  likely: [153]
  file: tools/mcp-servers.ts
  find: if (signal.aborted) return;
  replace: throw error;
- name: sub-agent-sees-parent
  kind: surroundings
  likely: [154]
  file: tools/delegation.ts
  find: "context: new Context(),"
  replace: "context: new Context(parent.context.history.slice(0, -1)),"
- name: sub-agent-answer-lost
  kind: surroundings
  likely: [154]
  file: tools/delegation.ts
  find: paragraphs(text, overrun?.message)
  replace: paragraphs(overrun?.message)
- name: sub-agent-work-leaks-to-parent
  kind: surroundings
  likely: [154]
  file: tools/delegation.ts
  find: paragraphs(text, overrun?.message)
  replace: paragraphs(JSON.stringify(agent.context.history), text)
