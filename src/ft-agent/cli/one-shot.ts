import { submit } from "../commands/index.ts";
import type { Chat } from "../core/chat.ts";
import { messageOf } from "../support/errors.ts";
import type { Ending } from "../ui/ndjson.ts";

export const INTERRUPTED_STATUS = 130;

export async function runOnce(chat: Chat, prompt: string, signal: AbortSignal): Promise<Ending> {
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
