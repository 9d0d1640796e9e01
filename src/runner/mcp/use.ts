import { cutMarker } from "../../core/formats/markers.ts";
import type { Rule } from "../../core/formats/mcp-server.ts";
import { isRecord, stringifyJson } from "../../util/json.ts";
import { MAX_OUTPUT_BYTES } from "../process/bounded-output.ts";
import type { StepEvidence } from "../process/failure.ts";
import type { Elicitation, Sampling } from "./options.ts";
import type { Fields } from "./wire.ts";

/** A list that keeps its first MiB. */
export class BoundedList {
  readonly items: unknown[] = [];
  private size = 0;

  add(item: unknown): void {
    if (this.size > MAX_OUTPUT_BYTES) return;
    this.size += stringifyJson(item).length;
    this.items.push(this.size > MAX_OUTPUT_BYTES ? cutMarker("1 MiB") : item);
  }
}

/** A response as the server sent it, without `jsonrpc` and `id`. */
export type Answer = { result?: unknown; error?: unknown };

export interface Breach {
  rule: Rule;
  problem: string;
}

const MOST_OF_A_RULE = 5;

function elicitationAnswer(answer: Elicitation, { mode, requestedSchema }: Fields): Answer {
  if (typeof answer === "object" && "error" in answer) return answer;
  if (answer === "decline" || answer === "cancel") return { result: { action: answer } };
  if (mode === "url") return { result: { action: "accept" } };
  // A form shows its defaults, so they stand wherever the user typed nothing.
  const properties =
    isRecord(requestedSchema) && isRecord(requestedSchema.properties) ? requestedSchema.properties : {};
  const defaults = Object.entries(properties).flatMap(([name, property]) =>
    isRecord(property) && "default" in property && property.default !== null ? [[name, property.default]] : [],
  );
  const typed = answer === "accept" ? {} : answer.accept;
  return { result: { action: "accept", content: { ...Object.fromEntries(defaults), ...typed } } };
}

function samplingAnswer(answer: Sampling): Answer {
  if (typeof answer === "object" && "error" in answer) return answer;
  const given = typeof answer === "string" ? { content: { type: "text", text: answer } } : answer;
  return { result: { role: "assistant", model: "ft-scripted", stopReason: "endTurn", ...given } };
}

/** One step's use of a connection: its evidence, and its scripted answers to the server's requests. */
export class Use {
  // The answer comes first, since a message may show only the start of the evidence.
  readonly evidence: StepEvidence = { result: undefined, error: undefined };
  /** It failed because the server had gone. */
  sawEnd = false;
  /** It has roots of its own, so it means the server to ask for them. */
  givesRoots = false;
  private readonly answers: Record<string, ((params: Fields) => Answer)[]>;
  private readonly lists = new Map<string, BoundedList>();

  constructor(
    readonly id: string,
    readonly allowed: string | undefined,
    private readonly waived: ReadonlySet<string>,
    script: { elicitation?: Elicitation | Elicitation[]; sampling?: Sampling | Sampling[] },
  ) {
    this.answers = {
      "elicitation/create": [script.elicitation ?? []].flat().map((one) => (params) => elicitationAnswer(one, params)),
      "sampling/createMessage": [script.sampling ?? []].flat().map((one) => () => samplingAnswer(one)),
    };
  }

  /** A list in the evidence, which appears on first use. */
  list(key: "notifications" | "progress" | "asked"): BoundedList {
    const list = this.lists.get(key) ?? new BoundedList();
    this.lists.set(key, list);
    this.evidence[key] = list.items;
    return list;
  }

  breach(rule: Rule, problem: string): void {
    const key = this.waived.has(rule) ? "waived" : "breaches";
    const known = (this.evidence[key] ?? []) as Breach[];
    const alike = known.filter((one) => one.rule === rule);
    if (alike.length < MOST_OF_A_RULE && !alike.some((one) => one.problem === problem))
      this.evidence[key] = [...known, { rule, problem }];
  }

  waives = (rule: Rule) => this.waived.has(rule);

  hasAnswer = (method: string) => Object.hasOwn(this.answers, method) && Boolean(this.answers[method]?.length);

  takeAnswer = (method: string, params: Fields) => this.answers[method]?.shift()?.(params);

  /** The requests that the script has answers for, and that never came. */
  unasked = () => Object.keys(this.answers).filter(this.hasAnswer);
}
