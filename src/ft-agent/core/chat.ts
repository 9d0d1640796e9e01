import { randomUUID } from "node:crypto";
import { recallMemories } from "../memory/recall.ts";
import { messageOf } from "../support/errors.ts";
import { BUILT_IN_TOOLS } from "../tools/index.ts";
import { McpServers } from "../tools/mcp/servers.ts";
import { type Agent, Context } from "./agent.ts";
import type { Emit } from "./events.ts";
import { loadLatestConversation, saveConversation } from "./saved-conversations.ts";
import type { Session } from "./session.ts";
import { mainSystemPrompt } from "./system-prompt.ts";
import { Toolbox } from "./toolbox.ts";
import { runTurn, type TurnEnd } from "./turn.ts";

/** The main agent: the conversation that the person takes part in, and that is saved. */
export class Chat implements Agent {
  id: string = randomUUID();
  context = new Context();
  lastTurn: TurnEnd | undefined;
  readonly seenFiles = new Map<string, string>();
  readonly tools: Toolbox;
  readonly emit: Emit;
  readonly #mcp: McpServers;

  constructor(readonly session: Session) {
    this.tools = new Toolbox(BUILT_IN_TOOLS, session.config.tools);
    this.emit = session.emit;
    this.#mcp = new McpServers(session);
  }

  systemPrompt(): Promise<string> {
    return mainSystemPrompt(this);
  }

  async send(prompt: string, signal: AbortSignal): Promise<TurnEnd> {
    const { meter, permissions, notify } = this.session;
    this.tools.add(await this.#mcp.tools(signal));
    if (permissions.plan) this.tools.reveal("exit_plan_mode");
    this.emit({ type: "turn-start", tools: this.tools.all.map((tool) => tool.name) });
    // Recall is a bonus: nothing waits for it, and a server that fails it will fail the turn with a better message.
    if (this.tools.all.length > 0 && !meter.costOverrun()) recallMemories(this, prompt, signal).catch(() => {});
    try {
      this.lastTurn = await runTurn(this, prompt, signal);
    } finally {
      await this.save();
    }
    if (this.lastTurn.overrun) notify(this.lastTurn.overrun.message);
    this.emit({ type: "turn-end", usage: meter.conversation, cost: meter.costOf(meter.conversation) });
    return this.lastTurn;
  }

  async save(): Promise<void> {
    const { paths, permissions, warn } = this.session;
    const { history: messages, tokens } = this.context;
    if (messages.length === 0) return;
    await saveConversation(paths, { id: this.id, messages, tokens, transcript: permissions.transcript }).catch(
      (error) => warn(`The conversation could not be saved, so --resume will not have it: ${messageOf(error)}`),
    );
  }

  async resume(): Promise<void> {
    const { paths, permissions, notify } = this.session;
    const saved = await loadLatestConversation(paths);
    if (!saved) return notify("No previous sessions found.");
    this.id = saved.id;
    this.context = new Context(saved.messages);
    this.context.tokens = saved.tokens;
    permissions.transcript = saved.transcript;
    notify(`Session restored (${saved.messages.length} messages).`);
  }

  /** Starts a new conversation. The old one stays on disk. */
  clear(): void {
    this.id = randomUUID();
    this.context = new Context();
    this.seenFiles.clear();
    this.session.startConversation();
  }

  close(): Promise<void> {
    return this.#mcp.close();
  }
}
