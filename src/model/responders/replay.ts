import { once } from "node:events";
import { diffArrays } from "diff";
import { stringifyJson } from "../../util/json.ts";
import { loadProtocols } from "../registry.ts";
import { errorReply, type ModelRequest, type Reply, type Responder } from "../traffic/exchange.ts";
import { type Generaliser, withIdsInOrder, withoutNumbers } from "./generalise.ts";
import {
  type Asked,
  asInFormat1,
  askedIn,
  RECORDING_FILE,
  type RecordedExchange,
  type RecordedRun,
  spellOut,
} from "./recording.ts";

const SHOWN_LINES = 12;
const SHOWN_WIDTH = 240;

const labelled = (label: string, text: string) => text.split("\n").map((line) => `${label}: ${line}`);

/** A request as labelled lines, which serve both to compare it and to show a difference. */
function linesOf({ kind, backend, model, system, tools, schema, messages }: Asked): string[] {
  return [
    `kind: ${kind}`,
    `backend: ${backend}`,
    `model: ${model}`,
    `response schema: ${stringifyJson(schema)}`,
    ...labelled("system", system),
    ...tools.flatMap(({ name, description, schema, type = "tool" }) =>
      labelled(`${type} ${name}`, `${description}\n${stringifyJson(schema)}`),
    ),
    ...messages.flatMap(({ role, text, calls = [], id, isError, thinking, signatures }, at) => {
      const label = `message ${at + 1} (${[role, id, isError && "error"].filter(Boolean).join(" ")})`;
      const called = calls.map((call) => `${label} calls ${call.tool} as ${call.id}: ${stringifyJson(call.input)}`);
      const reasoning = [thinking && `${label} has reasoning`, signatures && `${label} has ${signatures} signatures`];
      return [...labelled(label, text), ...called, ...reasoning.flatMap((line) => line || [])];
    }),
  ];
}

/** A recording in format 1 is compared as it was when it was made: any id matches any other. */
function comparable(request: Asked, fromFormat: RecordedRun["fromFormat"]) {
  const text = linesOf(request).join("\n");
  const loose = withoutNumbers(text);
  return { text, key: fromFormat === 1 ? loose : withIdsInOrder(text), lines: loose.split("\n") };
}

type Comparable = ReturnType<typeof comparable>;

function distance(one: string[], other: string[]): number {
  const [first, second] = [new Set(one), new Set(other)];
  return one.filter((line) => !second.has(line)).length + other.filter((line) => !first.has(line)).length;
}

/** The part of a long line around the place where it parts from its counterpart. */
function clip(line: string, counterpart = ""): string {
  if (line.length <= SHOWN_WIDTH) return line;
  let same = 0;
  while (same < line.length && line[same] === counterpart[same]) same++;
  const start = Math.max(0, same - SHOWN_WIDTH / 2);
  return `${start ? "…" : ""}${line.slice(start, start + SHOWN_WIDTH)}…`;
}

function showDifference(recorded: string[], sent: string[]): string {
  const changes = diffArrays(recorded, sent);
  const lines = changes.flatMap(({ added, removed, value }, at) => {
    const counterpart = changes[added ? at - 1 : at + 1]?.value ?? [];
    return added || removed ? value.map((line, row) => `${added ? "+" : "-"} ${clip(line, counterpart[row])}`) : [];
  });
  const more = lines.length > SHOWN_LINES ? [`and ${lines.length - SHOWN_LINES} more lines`] : [];
  return [...lines.slice(0, SHOWN_LINES), ...more].join("\n");
}

type Answer = Omit<RecordedExchange, "request" | "step">;

/** Nothing, for a request on which the client hung up before any reply. */
async function replyOf(
  { reply, response, unfinished, error }: Answer,
  request: ModelRequest,
): Promise<Reply | undefined> {
  if (error) {
    const { status, headers, body: text } = error;
    const message = `the provider answered ${status}: ${text.slice(0, 500)}`;
    return { ...errorReply({ status, message }), verbatim: { status, headers, text } };
  }
  if (response) {
    const read = (await loadProtocols())[request.backend].readReply(response, request);
    return { ...read, body: response, ...(unfinished && { stallMs: Infinity }) };
  }
  // Format 1 kept arguments that are not JSON as their text.
  const calls = reply?.calls.map((call) =>
    typeof call.input === "string" ? { ...call, arguments: call.input } : call,
  );
  return reply && { ...reply, calls: calls ?? [] };
}

/** The replay tier: each request must be a recorded one, and each recorded one must come, in any order. */
export function createReplayResponder(
  { exchanges, fromFormat }: RecordedRun,
  generaliser: Generaliser,
  report: (problem: string) => void,
): Responder {
  const compared = (request: Asked) => (fromFormat === 1 ? asInFormat1(request) : request);
  const entries = spellOut(exchanges).map(({ step, request, ...answer }, at) => {
    const awaited = Boolean(answer.reply ?? answer.response ?? answer.error) && !answer.unfinished;
    const name = `request ${at + 1} (step ${step})`;
    return { ...comparable(compared(request), fromFormat), name, answer, awaited, used: false };
  });
  let missed = false;

  function miss({ lines, key }: Comparable): Error {
    missed = true;
    const [nearest] = entries
      .map((entry) => ({ entry, distance: distance(entry.lines, lines) }))
      .sort((a, b) => a.distance - b.distance || Number(a.entry.used) - Number(b.entry.used));
    const opening = `${RECORDING_FILE} has no such request; if the change is meant, record again.`;
    if (!nearest) return new Error(`${opening} It holds no request at all.`);
    // One more id changes the numbers of all that follow, so they are shown only when nothing else differs.
    const difference =
      showDifference(nearest.entry.lines, lines) || showDifference(nearest.entry.key.split("\n"), key.split("\n"));
    const detail = difference
      ? ` (- recorded, + sent):\n${difference}`
      : ", which is the same but was already answered.";
    return new Error(`${opening} The nearest is ${nearest.entry.name}${detail}`);
  }

  return {
    async respond({ request }, signal) {
      const sent = comparable(generaliser.request(compared(askedIn(request))), fromFormat);
      const entry = entries.find(({ key, used }) => !used && key === sent.key);
      if (!entry) throw miss(sent);
      entry.used = true;
      generaliser.bind(entry.text, sent.text);
      const reply = await replyOf(generaliser.restore(entry.answer), request);
      if (reply && fromFormat !== 1) generaliser.keepIdsOf(reply);
      if (reply) return reply;
      if (!signal.aborted) await once(signal, "abort");
      throw new Error("the client hung up, as it did in the recording");
    },
    finish() {
      const unused = entries.filter(({ used, awaited }) => !used && awaited).map(({ name }) => name);
      // After a miss, the rest going unused is no news.
      if (unused.length && !missed) report(`${RECORDING_FILE}: the system never sent ${unused.join(", ")}`);
    },
  };
}
