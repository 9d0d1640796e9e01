import type { Chat } from "../core/chat.ts";

export interface Command {
  name: string;
  /** How its arguments are written, for `/help`. */
  usage?: string;
  summary: string;
  run(chat: Chat, args: string, signal: AbortSignal): Promise<void>;
}
