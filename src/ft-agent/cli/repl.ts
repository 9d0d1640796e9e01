import { submit } from "../commands/index.ts";
import type { Chat } from "../core/chat.ts";
import { messageOf } from "../support/errors.ts";
import type { Input } from "../ui/input.ts";
import type { Interrupts } from "./interrupts.ts";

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

export async function runRepl(chat: Chat, input: Input, interrupts: Interrupts): Promise<void> {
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
