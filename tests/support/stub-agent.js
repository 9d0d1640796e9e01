import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { Chat } from "../../src/ft-agent/chat/chat.ts";
import { submit } from "../../src/ft-agent/chat/commands.ts";
import { loadConfig } from "../../src/ft-agent/cli/run.ts";
import { Session } from "../../src/ft-agent/core/session.ts";
import { Paths } from "../../src/ft-agent/support/files.ts";

/** What tells ft-agent's kinds of request apart. */
export const MARKERS = {
  main: "You are ft-agent",
  explore: "read-only code scout",
  plan: "implementation planner",
  general: "delegated worker",
  selector: "memory librarian",
  evaluator: "goal referee",
  classifier: "action gatekeeper",
  compaction: "history condenser",
};

/** A throwaway project and HOME. A name that starts with `~/` is in HOME. */
export function makeProject(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "ft-agent-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const paths = new Paths(join(root, "project"), join(root, "home"));
  for (const folder of [paths.cwd, paths.home]) mkdirSync(folder);
  const write = (name, content) => {
    mkdirSync(dirname(paths.resolve(name)), { recursive: true });
    const isData = typeof content !== "string" && !Buffer.isBuffer(content);
    writeFileSync(paths.resolve(name), isData ? JSON.stringify(content) : content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const bytes = (name) => readFileSync(paths.resolve(name));
  return { paths, write, bytes, read: (name) => String(bytes(name)), has: (name) => existsSync(paths.resolve(name)) };
}

let lastCallId = 0;
export const call = (name, input = {}) => ({ type: "tool_use", id: `call_${++lastCallId}`, name, input });

export const textIn = ({ messages }) =>
  messages.flatMap(({ content }) => content.map((block) => block.text ?? block.content ?? "")).join("\n");

/** A reply is a text, a call, a list of those, an Error to throw, or a function of the request that gives one. */
function stubProvider(replies, requests, usage) {
  async function answer(request, listener) {
    const kind = Object.keys(MARKERS).find((name) => request.system.includes(MARKERS[name])) ?? "custom";
    requests.push({ ...request, kind, toolNames: request.tools?.map((tool) => tool.name) });
    const next = replies[kind]?.shift() ?? "done";
    const reply = typeof next === "function" ? await next(request, listener) : next;
    request.signal.throwIfAborted();
    if (reply instanceof Error) throw reply;
    const content = [reply].flat().map((part) => (typeof part === "string" ? { type: "text", text: part } : part));
    for (const block of content) block.type === "text" ? listener?.onText(block.text) : listener?.onCall(block);
    return { content, usage: { input: 100, output: 10, cacheRead: 0, cacheWrite: 0, ...usage } };
  }
  return { stream: answer, complete: answer };
}

/** The real agent in this process, on a stub provider. Without `answers`, nobody is there to ask. */
export async function stubAgent({ files, project = makeProject(files), replies = {}, answers, usage, ...given } = {}) {
  const [requests, events] = [[], []];
  const flags = { mode: "bypassPermissions", ...given.flags };
  const config = await loadConfig(flags, { ANTHROPIC_API_KEY: "none", ...given.env }, project.paths);
  const loadProvider = async () => stubProvider(replies, requests, usage);
  const ask = answers && (async () => answers.shift());
  const chat = new Chat(new Session(config, { loadProvider, emit: (event) => events.push(event), ask }));
  onTestFinished(() => chat.close());
  const ofType = (...types) => events.filter((event) => types.includes(event.type));
  const results = () => ofType("result").map((event) => event.result.content);
  const enter = (input, signal = new AbortController().signal) => submit(chat, input, signal);
  return {
    ...project,
    chat,
    enter,
    results,
    ofType,
    sent: (kind = "main") => requests.filter((request) => request.kind === kind),
    notices: () => ofType("notice", "warning").map((event) => event.text),
    /** Has the model make one call, and gives its result. */
    async use(name, input) {
      replies.main = [call(name, input)];
      await enter("go");
      return results().at(-1);
    },
  };
}
