import { mapStrings } from "../../util/json.ts";
import type { Exchange } from "./exchange.ts";

const LETTER = /[\p{L}\p{N}]/gu;

/** What survives an agent's rendering of a text: Markdown, wrapping and bullets change everything else. */
export const lettersOf = (text: string) => text.match(LETTER)?.join("") ?? "";

/** Stretches of a row that may belong to different panes. */
const SEGMENT = /[^\s│┃║](?:[^\s│┃║]|\s{1,2}(?=[^\s│┃║]))*/g;

/** Among other words, a shorter line may well be the agent's own. */
const SHORTEST_LINE = 6;
/** This much of a line's start is enough, since the rest may be wrapped or still to come. */
const LONG_START = 24;
/** A shorter stretch counts only if it starts a line or ends one. */
const SHORTEST_MIDDLE = 12;

/** A path or a URL, which the agent's own notices name too. */
const isName = (text: string) => /^\S*[./]\S*$/.test(text);

interface Source {
  label: string;
  isCall: boolean;
  letters: string;
  lines: string[];
}

/**
 * The words that the agent was given: the model's, and those typed at it. An agent shows them back, and no check may
 * take that for something that the agent did.
 */
export class GivenWords {
  private readonly sources: Source[] = [];
  private readonly known = new WeakSet<Exchange>();

  constructor(private readonly exchanges: Exchange[]) {}

  addTyped(text: string): void {
    this.add("[typed text]", text);
  }

  /** With `keepCalls`, a line of a call's arguments stays, even if the model also said it. */
  mask(shown: string, { keepCalls = false } = {}): string {
    this.learnReplies();
    const sources = keepCalls ? this.sources.filter(({ isCall }) => !isCall) : this.sources;
    const kept = keepCalls ? this.sources.flatMap(({ isCall, lines }) => (isCall ? lines : [])) : [];
    const maskUnlessKept = (segment: string) =>
      kept.includes(lettersOf(segment)) ? segment : maskSegment(segment, sources);
    return shown.replace(/.+/g, (row) => row.replace(SEGMENT, maskUnlessKept));
  }

  private add(label: string, text = "", isCall = false): void {
    const lines = text.split("\n").map(lettersOf).filter(Boolean);
    if (lines.length) this.sources.push({ label, isCall, letters: lines.join(""), lines: [...new Set(lines)] });
  }

  private learnReplies(): void {
    const add = (text?: string, isCall = false) => this.add("[model text]", text, isCall);
    for (const exchange of this.exchanges) {
      const { reply } = exchange;
      if (!reply || this.known.has(exchange)) continue;
      this.known.add(exchange);
      add(reply.text);
      add(reply.thinking);
      for (const { input } of reply.calls) mapStrings(input, (text) => isName(text) || add(text, true), String);
    }
  }
}

function maskSegment(segment: string, sources: Source[]): string {
  const found = [...segment.matchAll(LETTER)];
  const letters = found.map(([letter]) => letter).join("");
  // By index in `letters`, where a letter outside the basic plane takes two.
  const places = found.flatMap(({ 0: letter, index }) => [index, index + 1].slice(0, letter.length));
  for (const source of letters ? sources : []) {
    const [from, to] = findIn(letters, source) ?? [];
    if (from === undefined || to === undefined) continue;
    const [before, after] = [segment.slice(0, places[from]), segment.slice((places[to - 1] as number) + 1)];
    return maskSegment(before, sources) + source.label + maskSegment(after, sources);
  }
  return segment;
}

function findIn(shown: string, { letters, lines }: Source): [from: number, to: number] | undefined {
  const isEdge = (line: string) => line.startsWith(shown) || line.endsWith(shown);
  if (shown.length >= SHORTEST_MIDDLE ? letters.includes(shown) : lines.some(isEdge)) return [0, shown.length];
  for (const line of lines) {
    // A diff puts numbers in front.
    const at = shown.indexOf(line);
    const isAlone = at >= 0 && /^\d*$/.test(shown.slice(0, at)) && at + line.length === shown.length;
    if (isAlone || (at >= 0 && line.length >= SHORTEST_LINE)) return [at, at + line.length];
    const start = line.length > LONG_START ? shown.indexOf(line.slice(0, LONG_START)) : -1;
    if (start < 0) continue;
    let length = LONG_START;
    while (length < line.length && shown[start + length] === line[length]) length++;
    return [start, start + length];
  }
  return undefined;
}
