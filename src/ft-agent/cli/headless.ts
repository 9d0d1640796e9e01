import { buffer } from "node:stream/consumers";
import { Chat } from "../core/chat.ts";
import type { AgentEvent } from "../core/events.ts";
import { type Config, Session } from "../core/session.ts";
import { loadProvider } from "../model/backend.ts";
import { plainText } from "../support/encoding.ts";
import { AgentError } from "../support/errors.ts";
import { NdjsonReport } from "../ui/ndjson.ts";
import { Screen } from "../ui/screen.ts";
import type { Flags } from "./flags.ts";
import { Interrupts } from "./interrupts.ts";
import { INTERRUPTED_STATUS, runOnce } from "./one-shot.ts";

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
