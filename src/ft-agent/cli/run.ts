import { setMaxListeners } from "node:events";
import { constants } from "node:os";
import { buffer } from "node:stream/consumers";
import { Chat } from "../chat/chat.ts";
import { submit } from "../chat/commands.ts";
import { isListed } from "../core/agent.ts";
import { type AgentEvent, type Ask, type Config, Session } from "../core/session.ts";
import { chooseBackend, loadProvider } from "../model/backend.ts";
import { parseRule } from "../permissions/rules.ts";
import { loadSettings } from "../project/settings.ts";
import { AgentError, messageOf } from "../support/errors.ts";
import { type Paths, plainText } from "../support/files.ts";
import { splitList } from "../support/text.ts";
import { VERSION } from "../support/version.ts";
import { BUILT_IN_TOOLS } from "../tools/built-in.ts";
import { type Input, Keyboard, openPipedInput } from "../ui/input.ts";
import { type Ending, NdjsonReport } from "../ui/ndjson.ts";
import { Screen } from "../ui/screen.ts";
import type { Flags } from "./flags.ts";

function numberFrom(env: NodeJS.ProcessEnv, name: string, fallback: number): number {
  const value = Number(env[name] || fallback);
  if (value >= 0) return value;
  throw new AgentError(`${name} is "${env[name]}". Set it to a number that is not negative.`);
}

/** A misspelt name would silently take a tool away, or fail to allow it. */
function toolNames(list: string, flag: string): string[] {
  const names = splitList(list);
  const isKnown = (name: string) =>
    /^(?:mcp__|schedule_wakeup$)/.test(name) || BUILT_IN_TOOLS.some((tool) => isListed(tool, [name]));
  const unknown = names.find((name) => !isKnown(name));
  if (unknown === undefined) return names;
  const known = BUILT_IN_TOOLS.map((tool) => tool.name).join(", ");
  throw new AgentError(`${flag} names "${unknown}", which is not a tool. Choose from ${known} and mcp__<server>.`);
}

export async function loadConfig(flags: Flags, env: NodeJS.ProcessEnv, paths: Paths): Promise<Config> {
  const backend = chooseBackend(flags, env);
  const settings = await loadSettings(paths);
  settings.allow.push(...toolNames(flags.allowedTools ?? "", "--allowed-tools").map(parseRule));
  return {
    paths,
    settings,
    backend,
    mode: flags.mode,
    tools: flags.tools === undefined ? undefined : toolNames(flags.tools, "--tools"),
    limits: { maxTurns: flags.maxTurns, maxCost: flags.maxCost },
    prices: { input: numberFrom(env, "FT_AGENT_INPUT_PRICE", 3), output: numberFrom(env, "FT_AGENT_OUTPUT_PRICE", 15) },
    contextTokens: numberFrom(env, "FT_AGENT_CONTEXT_TOKENS", 200_000),
    maxRetries: numberFrom(env, "FT_AGENT_MAX_RETRIES", 3),
  };
}

const INTERRUPTED_STATUS = 130;

/** Gives each piece of work a signal, and aborts the current one on Ctrl+C or when the process is told to end. */
class Interrupts {
  /** The exit status to leave with, once the process was told to end. */
  terminated: number | undefined;
  #current = new AbortController();

  constructor() {
    // Every request and call of a long turn listens to one signal, and Node would print a warning about a leak.
    setMaxListeners(0);
    process.on("SIGINT", this.interrupt);
    for (const name of ["SIGTERM", "SIGHUP"] as const) {
      process.once(name, () => {
        this.terminated = 128 + constants.signals[name];
        this.interrupt();
      });
    }
  }

  readonly interrupt = (): void => this.#current.abort();

  next(): AbortSignal {
    this.#current = new AbortController();
    if (this.terminated) this.interrupt();
    return this.#current.signal;
  }
}

async function runOnce(chat: Chat, prompt: string, signal: AbortSignal): Promise<Ending> {
  try {
    await submit(chat, prompt, signal);
    const { text = "", overrun } = chat.lastTurn ?? {};
    return overrun ? { kind: overrun.limit, text: overrun.message } : { kind: "answered", text };
  } catch (error) {
    const ending: Ending = signal.aborted
      ? { kind: "interrupted", text: "Interrupted." }
      : { kind: "failed", text: messageOf(error) };
    chat.emit({ type: "error", text: ending.text });
    return ending;
  }
}

const EXIT = /^\/?(?:exit|quit)$/;

/** The next message; nothing if the person wants to leave. */
async function nextMessage({ session }: Chat, input: Input, interrupts: Interrupts): Promise<string | undefined> {
  for (let warned = false; ; warned = true) {
    const signal = interrupts.next();
    session.print("");
    try {
      const message = (await input.read("> ", signal))?.trim();
      return message !== undefined && EXIT.test(message) ? undefined : message;
    } catch (error) {
      if (!signal.aborted) throw error;
      if (warned || interrupts.terminated) return undefined;
      session.print("Press Ctrl+C again to exit.");
    }
  }
}

async function runRepl(chat: Chat, input: Input, interrupts: Interrupts): Promise<void> {
  while (!interrupts.terminated) {
    const message = await nextMessage(chat, input, interrupts);
    if (message === undefined) break;
    if (message === "") continue;
    const signal = interrupts.next();
    await submit(chat, message, signal).catch((error) =>
      chat.emit(signal.aborted ? { type: "print", text: "(interrupted)" } : { type: "error", text: messageOf(error) }),
    );
  }
  chat.session.print("Bye!");
}

function openInput({ prompt }: Flags, interrupts: Interrupts) {
  if (process.stdin.isTTY && process.stdout.isTTY) return new Keyboard(interrupts.interrupt);
  // With a prompt argument, piped input belongs to the calling script and must not be read as answers.
  return prompt ? undefined : openPipedInput();
}

/** A run that a person watches: a conversation, or one prompt. Returns the exit status. */
export async function runInteractive(flags: Flags, config: Config): Promise<number> {
  const screen = new Screen();
  const interrupts = new Interrupts();
  const input = openInput(flags, interrupts);
  const ask: Ask | undefined =
    input &&
    ((question, signal) => {
      screen.endLine();
      return input.ask(question, signal);
    });
  const chat = new Chat(new Session(config, { loadProvider, emit: screen.show, ask }));
  try {
    const banner = `ft-agent ${VERSION} · ${config.backend.model} · ${config.mode} mode\nType a request, /help or exit.`;
    if (!flags.prompt) chat.session.print(banner);
    if (flags.resume) await chat.resume();
    if (input && !flags.prompt) {
      await runRepl(chat, input, interrupts);
      return interrupts.terminated ?? 0;
    }
    const { kind } = await runOnce(chat, flags.prompt, interrupts.next());
    if (kind === "interrupted") return interrupts.terminated ?? INTERRUPTED_STATUS;
    return kind === "failed" ? 1 : 0;
  } finally {
    input?.close();
    await chat.close();
  }
}

const DIAGNOSTICS = new Set<AgentEvent["type"]>(["mcp", "notice", "warning", "error", "print"]);

async function readPrompt(flags: Flags): Promise<string> {
  const prompt = flags.prompt || (process.stdin.isTTY ? "" : plainText(await buffer(process.stdin)).trim());
  if (!prompt) throw new AgentError("--print needs a prompt. Give it as an argument or on stdin.");
  return prompt;
}

/** A run that a program reads: stdout has only the answer, or NDJSON. Returns the exit status. */
export async function runHeadless(flags: Flags, config: Config): Promise<number> {
  const prompt = await readPrompt(flags);
  const stderr = new Screen(process.stderr);
  const emit = (event: AgentEvent) => {
    report?.show(event);
    if (DIAGNOSTICS.has(event.type)) stderr.show(event);
  };
  const chat = new Chat(new Session(config, { loadProvider, emit }));
  const report = flags.outputFormat === "stream-json" ? new NdjsonReport(chat) : undefined;
  if (flags.resume) await chat.resume();
  const interrupts = new Interrupts();
  const ending = await runOnce(chat, prompt, interrupts.next());
  if (report) report.finish(ending);
  else if (ending.kind === "answered") process.stdout.write(`${ending.text}\n`);
  await chat.close();
  if (ending.kind === "interrupted") return interrupts.terminated ?? INTERRUPTED_STATUS;
  return ending.kind === "answered" ? 0 : 1;
}
