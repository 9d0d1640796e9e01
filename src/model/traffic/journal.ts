import { isDeepStrictEqual } from "node:util";
import { type Exchange, type Message, type ModelRequest, type Reply, stopOf, type Tool } from "./exchange.ts";

/** One request, as its difference from the one of its kind before it, so that nothing long is stored twice. */
export interface RequestEvidence {
  atMs: number;
  /** Since the previous request of its kind. */
  gapMs?: number;
  model: string;
  stream: boolean;
  tools: string[];
  /** The JSON schema that the reply must follow, where there is one. */
  schema?: unknown;
  /** The first system prompt of a kind stands here whole; later ones as the lines gained and lost against it. */
  systemAdded: string;
  systemRemoved: string;
  /** How many leading messages are those of the previous request. The fields below describe the rest. */
  kept: number;
  roles: string[];
  user: string;
  assistant: string;
  /** Messages with the role `system`, where there are any. */
  system?: string;
  /** The reasoning that the client sent back, and how many signatures came with it, where there is any. */
  thinking?: string;
  signatures?: number;
  /** Ids in the step's `results`. */
  results: string[];
  held?: Exchange["held"];
  /** The client closed the connection before the reply's end. */
  hungUp?: true;
}

interface ToolResult {
  tool: string;
  text: string;
  isError?: true;
}

const linesNotIn = (text: string, other: string) => {
  const known = new Set(other.split("\n"));
  return text
    .split("\n")
    .filter((line) => !known.has(line))
    .join("\n");
};

function sharedLength(earlier: Message[], later: Message[]): number {
  const firstChange = later.findIndex((message, index) => !isDeepStrictEqual(message, earlier[index]));
  // A request sent again still shows its last message.
  return firstChange < 0 ? Math.max(0, later.length - 1) : firstChange;
}

function toolResults({ messages }: ModelRequest, added: Message[]): [string, ToolResult][] {
  const calls = messages.flatMap((message) => (message.role === "assistant" ? message.calls : []));
  return added.flatMap((message): [string, ToolResult][] => {
    if (message.role !== "tool") return [];
    const tool = calls.findLast(({ id }) => id === message.id)?.tool ?? "";
    return [[message.id, { tool, text: message.text, ...(message.isError && { isError: true }) }]];
  });
}

function describeReply(kind: string, reply: Reply) {
  const { text = "", thinking, calls, stopAs, otherBlocks, error, cut, stallMs } = reply;
  const ends = !error && !cut && stallMs !== Infinity;
  return {
    kind,
    text,
    calls,
    ...(thinking && { thinking }),
    ...(ends && { stop: stopOf(reply) }),
    ...(stopAs && { stopAs }),
    ...(otherBlocks && { otherBlocks }),
    ...(error && { error }),
  };
}

/** Turns a server's exchanges into evidence, a step at a time. */
export class Journal {
  private readonly offered = new Map<string, Omit<Tool, "name">>();
  private readonly firstSystem = new Map<string, string>();
  private readonly previous = new Map<string, Exchange>();
  private taken = 0;

  /** `repliesKey` keeps text that a script supplied apart from a real model's. */
  constructor(
    private readonly exchanges: Exchange[],
    private readonly repliesKey: "scripted" | "replies",
  ) {}

  /** Each tool as it was first offered. */
  get tools(): Record<string, Omit<Tool, "name">> {
    return Object.fromEntries(this.offered);
  }

  /** The exchanges that no step has taken yet. */
  get pending(): Exchange[] {
    return this.exchanges.slice(this.taken);
  }

  /** A new process has no history in common with the last, whatever it sends. */
  forgetHistory(): void {
    this.previous.clear();
  }

  take() {
    const { pending } = this;
    this.taken += pending.length;
    const requests = new Map<string, RequestEvidence[]>();
    const results = new Map<string, ToolResult>();
    for (const exchange of pending) {
      const { kind } = exchange.request;
      if (!requests.has(kind)) requests.set(kind, []);
      requests.get(kind)?.push(this.describe(exchange, results));
    }
    return {
      order: pending.map(({ request }) => request.kind),
      requests: Object.fromEntries(requests),
      results: Object.fromEntries(results),
      [this.repliesKey]: pending.flatMap(({ request, reply }) => (reply ? [describeReply(request.kind, reply)] : [])),
    };
  }

  private describe(exchange: Exchange, results: Map<string, ToolResult>): RequestEvidence {
    const { request, atMs, held, hungUp } = exchange;
    const before = this.previous.get(request.kind);
    this.previous.set(request.kind, exchange);
    const first = this.firstSystem.get(request.kind);
    if (first === undefined) this.firstSystem.set(request.kind, request.system);
    for (const { name, ...definition } of request.tools)
      if (!this.offered.has(name)) this.offered.set(name, definition);

    const kept = sharedLength(before?.request.messages ?? [], request.messages);
    const added = request.messages.slice(kept);
    const said = (role: string) =>
      added.flatMap((message) => (message.role === role && message.text ? [message.text] : [])).join("\n");
    const returned = added.filter((message) => message.role === "assistant");
    const thinking = returned.flatMap((message) => message.thinking ?? []).join("\n");
    const signatures = returned.reduce((sum, message) => sum + (message.signatures ?? 0), 0);
    const newResults = toolResults(request, added);
    for (const [id, result] of newResults) if (!results.has(id)) results.set(id, result);
    return {
      atMs,
      ...(before && { gapMs: atMs - before.atMs }),
      model: request.model,
      stream: request.stream,
      tools: request.tools.map(({ name }) => name),
      ...(request.schema !== undefined && { schema: request.schema }),
      systemAdded: first === undefined ? request.system : linesNotIn(request.system, first),
      systemRemoved: linesNotIn(first ?? "", request.system),
      kept,
      roles: added.map(({ role }) => role),
      user: said("user"),
      assistant: said("assistant"),
      ...(said("system") && { system: said("system") }),
      ...(thinking && { thinking }),
      ...(signatures > 0 && { signatures }),
      results: newResults.map(([id]) => id),
      ...(held && { held }),
      ...(hungUp && { hungUp }),
    };
  }
}
