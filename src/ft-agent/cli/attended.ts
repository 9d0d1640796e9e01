import { Chat } from "../core/chat.ts";
import type { Ask } from "../core/events.ts";
import { type Config, Session } from "../core/session.ts";
import { loadProvider } from "../model/backend.ts";
import { openPipedInput } from "../ui/input.ts";
import { Keyboard } from "../ui/keyboard.ts";
import { Screen } from "../ui/screen.ts";
import { VERSION } from "../version.ts";
import type { Flags } from "./flags.ts";
import { Interrupts } from "./interrupts.ts";
import { INTERRUPTED_STATUS, runOnce } from "./one-shot.ts";
import { runRepl } from "./repl.ts";

function openInput({ prompt }: Flags, interrupts: Interrupts) {
  if (process.stdin.isTTY && process.stdout.isTTY) return new Keyboard(interrupts.interrupt);
  // Beside a prompt argument, a pipe belongs to the calling script, and its lines are not answers.
  return prompt ? undefined : openPipedInput();
}

/** A run that a person watches: a conversation, or one prompt. Returns the exit status. */
export async function runAttended(flags: Flags, config: Config): Promise<number> {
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
