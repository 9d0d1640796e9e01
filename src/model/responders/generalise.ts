import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { compilePattern } from "../../core/formats/values.ts";
import { type Redactor, redactValue } from "../../core/redact/redact.ts";
import { TOKEN_SHAPE } from "../../core/redact/secret-values.ts";
import { withDeadline } from "../../util/deadline.ts";
import { mapText, stringifyJson } from "../../util/json.ts";
import type { Reply } from "../traffic/exchange.ts";

export interface GeneraliseOptions {
  /** Removes secrets, and writes the run's folders as `${workspace}` and the like. */
  redact: Redactor;
  tokens: Readonly<Record<string, string>>;
  /** The value of `workspace`, `tokens.name` and the like in this run. */
  lookup(name: string): unknown;
  /** ft.yaml's `live.vary`. */
  vary: string[];
}

const ID = /\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,64}|ft-scenario-[A-Za-z0-9]{6})\b/g;

/** Values that differ from run to run whatever the system does. */
const VARYING: [string, RegExp][] = [
  ["port", /(?<=(?:127\.0\.0\.1|localhost|\[::1\]):)\d{4,5}\b/g],
  ["date", /\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?/g],
  ["id", ID],
];

const NUMBERED = /(?<!\$)\$\{(port|date|id|value)\.\d+\}/g;
const PLACEHOLDER = /(?<!\$)(\$\{[\w.-]+\})/;
const PATTERN_DEADLINE_MS = 5000;

/** Makes two runs' texts comparable: which port or date stands at a place does not matter. */
export const withoutNumbers = (text: string): string => text.replace(NUMBERED, "${$1}");

/** The same, but ids are numbered as they first appear, which still shows where one id stands twice. */
export function withIdsInOrder(text: string): string {
  const numbers = new Map<string, number>();
  return text.replace(NUMBERED, (placeholder, kind) => {
    if (kind !== "id") return `\${${kind}}`;
    if (!numbers.has(placeholder)) numbers.set(placeholder, numbers.size + 1);
    return `\${id.${numbers.get(placeholder)}}`;
  });
}

/** Turns one run's texts into ones that hold for any run, and back. */
export class Generaliser {
  private readonly patterns: [string, RegExp][];
  /** This run's varying values, each with its placeholder. */
  private readonly placeholders = new Map<string, string>();
  /** What a recording's placeholders stand for in this run. */
  private readonly bound = new Map<string, string>();
  /** Ids that the model made up. A replay gives the same ones, so they must come back as they are. */
  private readonly modelsIds = new Set<string>();

  constructor(private readonly options: GeneraliseOptions) {
    this.patterns = [...options.vary.map((one): [string, RegExp] => ["value", compilePattern(one, "g")]), ...VARYING];
  }

  request<T>(value: T): T {
    return this.generalise(value, (kind, text) => {
      if (this.modelsIds.has(text)) return text;
      if (!this.placeholders.has(text)) this.placeholders.set(text, `\${${kind}.${this.placeholders.size + 1}}`);
      return this.placeholders.get(text) as string;
    });
  }

  /** A value that no request has held is the model's own, and stays as it is. */
  reply<T>(value: T): T {
    return this.generalise(value, (_, text) => this.placeholders.get(text) ?? text);
  }

  /**
   * Later requests keep the ids that the model was the first to say. The rest of a response does not count, since it
   * may echo a setting of the client's, such as the id of its session.
   */
  keepIdsOf({ text, calls }: Reply): void {
    const said = stringifyJson(this.reply([text, calls.map(({ input }) => input)]));
    for (const id of said.match(ID) ?? []) if (!this.placeholders.has(id)) this.modelsIds.add(id);
  }

  /** Pairs the placeholders of a recorded request with those of the request that matched it. */
  bind(recorded: string, sent: string): void {
    const values = new Map([...this.placeholders].map(([value, placeholder]) => [placeholder, value]));
    const own = sent.match(NUMBERED) ?? [];
    for (const [at, placeholder] of (recorded.match(NUMBERED) ?? []).entries()) {
      this.bound.set(placeholder, values.get(own[at] ?? "") ?? placeholder);
    }
  }

  /** Puts this run's values into a recorded reply. */
  restore<T>(value: T): T {
    return this.fill(value, this.bound);
  }

  /** Whether the general form of a reply, as `reply` gave it, still says all that the reply did. */
  isFaithful<T>(general: T, reply: T): boolean {
    const values = new Map([...this.placeholders].map(([value, placeholder]) => [placeholder, value]));
    // The workspace's parent has no name of its own, so a path in it comes back spelt with `..`.
    const workspace = String(this.options.lookup("workspace"));
    const plain = (value: T) => mapText(value, (text) => text.replaceAll(`${workspace}/..`, dirname(workspace)));
    return isDeepStrictEqual(plain(this.fill(general, values)), plain(reply));
  }

  private fill<T>(value: T, values: Map<string, string>): T {
    const fill = (whole: string, name: string | undefined) =>
      name === undefined ? "${" : String(values.get(whole) ?? this.options.lookup(name) ?? whole);
    return mapText(value, (text) => text.replace(/\$\$\{|\$\{([\w.-]+)\}/g, fill));
  }

  private generalise<T>(value: T, name: (kind: string, text: string) => string): T {
    const { redact, tokens } = this.options;
    const tokenNames = new Map(Object.entries(tokens).map(([key, token]) => [token, `\${tokens.${key}}`]));
    const escaped = mapText(value, (text) => text.replaceAll("${", () => "$${"));
    const rewrite = (text: string) =>
      this.patterns.reduce(
        (sofar, [kind, pattern]) =>
          sofar
            .split(PLACEHOLDER)
            .map((part, at) => (at % 2 ? part : part.replace(pattern, (found) => found && name(kind, found))))
            .join(""),
        text.replace(TOKEN_SHAPE, (token) => tokenNames.get(token) ?? token),
      );
    const redacted = redactValue(escaped, redact);
    return withDeadline(() => mapText(redacted, rewrite), PATTERN_DEADLINE_MS);
  }
}
