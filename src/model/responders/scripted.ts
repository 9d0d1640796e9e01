import type { Condition, Script, ScriptedReply } from "../../core/formats/script.ts";
import type { NeutralTool } from "../../core/formats/target.ts";
import { compilePattern } from "../../core/formats/values.ts";
import { mapStrings, stringifyJson } from "../../util/json.ts";
import { readArguments } from "../protocols/parts.ts";
import { loadProtocols } from "../registry.ts";
import {
  type Exchange,
  findTool,
  type ModelError,
  type ModelRequest,
  offersTools,
  type Reply,
  type Responder,
  type ToolCall,
  textOf,
} from "../traffic/exchange.ts";
import type { Timeline } from "../traffic/timeline.ts";

/** `input` is absent where the script writes the arguments itself. */
export interface NeutralCall {
  use: NeutralTool;
  input: Record<string, unknown> | undefined;
  unoffered: boolean;
}

type OwnCall = Pick<ToolCall, "tool" | "input">;

/** Gives a neutral call as the agent's own, and then any that must follow it in the same reply. */
export type Translate = (call: NeutralCall, request: ModelRequest) => Promise<[OwnCall, ...OwnCall[]]>;

/** Gives the call that carries a turn's last words, where the request wants them so. */
export type Conclude = (text: string, request: ModelRequest) => OwnCall | undefined;

export interface ScriptOptions {
  timeline: Timeline;
  /** Replaces the scenario's own `${…}` names in a text. */
  expand(text: string): string;
  report(problem: string): void;
  /** By kind: the text for a request that the script has no reply for. */
  standing?: Record<string, string>;
  translate?: Translate;
  conclude?: Conclude | undefined;
  /** Added to the report of replies that were never asked for. */
  whyUnused?: () => string;
}

interface Entry {
  /** Its place in script.yaml: `steps.ask.main[1]`. */
  name: string;
  step: string | undefined;
  kind: string;
  reply: ScriptedReply;
  uses: number;
}

function entriesOf({ steps, replies }: Script): Entry[] {
  const flatten = (queues: Script["replies"], step?: string) =>
    Object.entries(queues).flatMap(([kind, queue]) =>
      queue.map((reply, index) => {
        const name = `${step === undefined ? "replies" : `steps.${step}`}.${kind}[${index}]`;
        return { name, step, kind, reply, uses: 0 };
      }),
    );
  return [...Object.entries(steps).flatMap(([step, queues]) => flatten(queues, step)), ...flatten(replies)];
}

function describeRequest({ kind, system, messages }: ModelRequest): string {
  const quote = (text = "") => JSON.stringify(text.length > 160 ? `${text.slice(0, 160)}…` : text);
  return kind === "unknown"
    ? `a request of no known kind, whose system prompt is ${quote(system)}`
    : `the ${kind} request that ends with ${quote(messages.findLast(({ role }) => role !== "system")?.text)}`;
}

const notHeld = (key: string, mark: string) =>
  new Error(`script.yaml: a call's arguments do not hold its ${key}, "${mark}"`);

function brokenAt(input: unknown, mark: string, key = "breakAt"): string {
  const text = typeof input === "string" ? input : stringifyJson(input);
  if (!text.includes(mark)) throw notHeld(key, mark);
  return text.slice(0, text.indexOf(mark));
}

/** The argument is found by its text, since each agent has its own name for it. Free text has no parts to leave out. */
function omitting(input: unknown, mark: string): string {
  if (typeof input === "string") return brokenAt(input, mark, "omit");
  const all = Object.entries(input as object);
  const kept = all.filter(([, value]) => !stringifyJson(value).includes(JSON.stringify(mark).slice(1, -1)));
  if (kept.length === all.length) throw notHeld("omit", mark);
  return stringifyJson(Object.fromEntries(kept));
}

const plainReply = (text: string): Reply => ({ text, calls: [], usage: { input: 1, output: 1, cacheRead: 0 } });

/** The scripted tier: each request takes the first reply of its kind that is not used up and whose `when` it meets. */
export function createScriptedResponder(script: Script, options: ScriptOptions): Responder {
  const { timeline, expand, report, standing = {}, translate, conclude } = options;
  const entries = entriesOf(script);
  const captured = new Map<string, string>();
  const callIds = new Set<string>();
  // Once a hold has expired the run has failed, and no later one is worth waiting for.
  let expired = false;

  // Captured text is the agent's own, so it goes in last and is never expanded itself.
  const fill = (text: string) =>
    text
      .split(/\$\{captured\.([\w-]+)\}/)
      .map((part, index) => {
        const value = index % 2 ? captured.get(part) : expand(part);
        if (value === undefined) throw new Error(`script.yaml uses \${captured.${part}}, which was not captured`);
        return value;
      })
      .join("");

  function unmet({ matches, lacks, offers }: Condition, request: ModelRequest): string[] {
    const text = textOf(request);
    const holds = (pattern: string) => compilePattern(fill(pattern)).test(text);
    return [
      ...matches.filter((pattern) => !holds(pattern)).map((pattern) => `does not match ${pattern}`),
      ...lacks.filter(holds).map((pattern) => `matches ${pattern}`),
      ...offers.filter((tool) => !findTool(request.tools, tool)).map((tool) => `lacks ${tool}`),
    ];
  }

  const applies = ({ step, kind, reply, uses }: Entry, request: ModelRequest) =>
    kind === request.kind &&
    (step === undefined || step === timeline.step) &&
    (reply.standing || uses < reply.times) &&
    !(reply.when && unmet(reply.when, request).length);

  function capture({ name, reply }: Entry, request: ModelRequest): void {
    for (const [key, pattern] of Object.entries(reply.capture)) {
      const found = compilePattern(fill(pattern)).exec(textOf(request));
      if (!found) throw new Error(`script.yaml: ${name} found nothing to capture as ${key} with ${pattern}`);
      captured.set(key, found[1] ?? found[0]);
    }
  }

  function uniqueId(wanted: string): string {
    let id = wanted;
    for (let count = 2; callIds.has(id); count++) id = `${wanted}_${count}`;
    callIds.add(id);
    return id;
  }

  async function hold({ name, reply: { hold } }: Entry, exchange: Exchange, signal: AbortSignal): Promise<void> {
    if (!hold || (hold.backend && hold.backend !== exchange.request.backend)) return;
    const from = timeline.stepStart;
    const met = await timeline.until(
      () => timeline.events.includes(hold.until, from),
      signal,
      expired ? 0 : hold.atMost,
    );
    if (!met && signal.aborted) return;
    exchange.held = met ? "met" : "expired";
    expired ||= !met;
    if (!met) report(`script.yaml: ${name} was held until "${hold.until}", which did not happen in time`);
  }

  async function callsOf(call: ScriptedReply["calls"][number], unoffered: boolean, request: ModelRequest) {
    const { use, arguments: written, breakAt, omit } = call;
    const id = uniqueId(call.id ?? "call");
    const input = mapStrings(call.input ?? {}, fill, (key) => key) as Record<string, unknown>;
    if (use && !translate) throw new Error("script.yaml has a call with `use`, which needs a target");
    const neutral = use && { use, input: written === undefined ? input : undefined, unoffered };
    const [own, ...following] = (neutral && (await translate?.(neutral, request))) ?? [];
    const whole: ToolCall = { id, ...(own ?? { tool: fill(call.tool ?? ""), input }) };
    const spoilt = omit ? omitting(whole.input, fill(omit)) : breakAt && brokenAt(whole.input, fill(breakAt));
    const text = written === undefined ? spoilt : fill(written);
    const first = text === undefined ? whole : { ...whole, input: readArguments(text), arguments: text };
    return [first, ...following.map((next) => ({ id: uniqueId(id), ...next }))];
  }

  async function errorOf({ error }: ScriptedReply, { backend }: ModelRequest): Promise<ModelError | undefined> {
    if (!error) return undefined;
    const { reason, status, message, retryAfter, headers, midStream } = error;
    const known = reason && (await loadProtocols())[backend].contextLengthError;
    return {
      ...known,
      status: status ?? known?.status ?? 400,
      message: message === undefined ? (known?.message ?? "scripted error") : fill(message),
      ...(retryAfter !== undefined && { retryAfterMs: retryAfter }),
      ...(headers && { headers }),
      ...(midStream && { midStream }),
    };
  }

  function checkFit({ name, reply: { expect, calls, unoffered } }: Entry, request: ModelRequest): void {
    for (const why of expect ? unmet(expect, request) : []) report(`script.yaml: the request for ${name} ${why}`);
    if (calls.length === 0 || unoffered || offersTools(request)) return;
    report(
      `script.yaml: ${name} calls ${calls[0]?.tool ?? calls[0]?.use}, but went to ${describeRequest(request)}, which offers no tools. ` +
        "Give such requests a kind of their own, as with `kinds: { side: { tools: false } }`; " +
        "or add `unoffered: true` to the reply if this is meant.",
    );
  }

  return {
    strict: true,
    async respond(exchange, signal): Promise<Reply> {
      const { request } = exchange;
      const entry = entries.find((candidate) => applies(candidate, request));
      if (!entry && Object.hasOwn(standing, request.kind)) return plainReply(standing[request.kind] as string);
      if (!entry)
        throw new Error(`script.yaml has no reply in step "${timeline.step}" for ${describeRequest(request)}`);
      entry.uses++;
      checkFit(entry, request);
      capture(entry, request);
      const { text, thinking, calls, usage, stop, stopAs, cut, delay, pace, stall } = entry.reply;
      const reply: Reply = {
        text: text && fill(text),
        thinking: thinking && fill(thinking),
        calls: (await Promise.all(calls.map((call) => callsOf(call, entry.reply.unoffered, request)))).flat(),
        usage,
        stop,
        stopAs: stopAs?.[request.backend],
        error: await errorOf(entry.reply, request),
        cut,
        delayMs: delay,
        paceMs: pace,
        stallMs: stall === true ? Infinity : stall || undefined,
      };
      const isPlain = !calls.length && !stop && !stopAs && !cut && stall !== true && !reply.error;
      const last = isPlain && reply.text && conclude?.(reply.text, request);
      if (last) Object.assign(reply, { text: undefined, calls: [{ id: uniqueId("finish"), ...last }] });
      const released = hold(entry, exchange, signal);
      if (entry.reply.hold?.at === "end") return { ...reply, ending: released };
      await released;
      return reply;
    },
    finish() {
      const unused = entries.filter(({ reply, uses }) => !uses && !reply.optional && !reply.standing);
      const names = unused.map(({ name }) => name).join(", ");
      if (names) report(`script.yaml: no request came for ${names}${options.whyUnused?.() ?? ""}`);
    },
  };
}

/** The stub tier: the same words, whatever is asked. */
export const createStubResponder = (text: string): Responder => ({ strict: true, respond: () => plainReply(text) });
