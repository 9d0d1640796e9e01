import { randomUUID } from "node:crypto";
import { stat } from "node:fs/promises";
import { basename } from "node:path";
import * as z from "zod";
import { type Agent, Context, Toolbox } from "../core/agent.ts";
import type { Emit, Session } from "../core/session.ts";
import { mainSystemPrompt } from "../core/system-prompt.ts";
import { runTurn, type TurnEnd } from "../core/turn.ts";
import { messageSchema } from "../model/messages.ts";
import { recallMemories } from "../project/memory.ts";
import { AgentError, messageOf } from "../support/errors.ts";
import { entriesOf, type Paths, readTextIfPresent, writePrivate } from "../support/files.ts";
import { BUILT_IN_TOOLS } from "../tools/built-in.ts";
import { McpServers } from "../tools/mcp-servers.ts";

const FORMAT_VERSION = 1;

const savedSchema = z.object({
  version: z.literal(FORMAT_VERSION),
  id: z.uuid(),
  messages: z.array(messageSchema),
  tokens: z.number(),
  transcript: z.array(z.record(z.string(), z.string())),
});

type SavedConversation = z.infer<typeof savedSchema>;

async function readConversation(file: string): Promise<SavedConversation> {
  const text = await readTextIfPresent(file);
  let problem = "is damaged. Delete it to resume the one before it";
  try {
    const json = JSON.parse(text ?? "");
    if (json.version > FORMAT_VERSION) problem = "was written by a newer ft-agent. Upgrade to resume it";
    return savedSchema.parse(json);
  } catch {
    throw new AgentError(`The saved conversation ${file} ${problem}, or start without --resume.`);
  }
}

/** This project's most recent conversation. */
async function loadLatestConversation(paths: Paths): Promise<SavedConversation | undefined> {
  const all = await entriesOf(paths.data("sessions"), ".json");
  const files = all.filter((file) => basename(file).startsWith(`${paths.projectId}-`));
  const dated = await Promise.all(files.map(async (file) => ({ file, time: (await stat(file)).mtimeMs })));
  const [latest] = dated.sort((a, b) => b.time - a.time);
  return latest && readConversation(latest.file);
}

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
    // Nothing waits for recall, and its errors are dropped: if the server is down, the turn itself will say so.
    if (this.tools.all.length > 0 && !meter.costOverrun())
      recallMemories(this.session, this.context, prompt, signal).catch(() => {});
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
    const { transcript } = permissions;
    const saved = { version: FORMAT_VERSION, cwd: paths.cwd, id: this.id, messages, tokens, transcript };
    await writePrivate(paths.data("sessions", `${paths.projectId}-${this.id}.json`), JSON.stringify(saved)).catch(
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
