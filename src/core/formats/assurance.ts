// What a verdict says of why its evidence can be believed: the sandbox, the signer and the leader's own run.
import { isRecord } from "../../util/json.ts";
import { listed } from "../../util/text.ts";

export interface Confined {
  /** What ft.yaml let through. */
  opened: string[];
}

export interface Signer {
  name: string;
  /** The key's fingerprint. */
  key: string;
}

export interface Difference {
  id: string;
  executor: string;
  leader: string;
}

export interface Reproduction {
  /** `blocked`: the leader's run could not start. `impossible`: the spec has no steps. */
  result: "same" | "different" | "blocked" | "impossible";
  /** Of the leader's run. */
  sandbox?: Confined | undefined;
  /** A sealed verdict has them in its sealed part only. */
  differences?: Difference[] | undefined;
  /** The IDs that rest on rulings. */
  notCompared?: string[] | undefined;
}

export interface Assurance {
  /** Absent unless the executor's run was confined. */
  sandbox?: Confined | undefined;
  signer?: Signer | undefined;
  /** Absent unless the leader asked for it, and the scenario was in the sample. */
  reproduction?: Reproduction | undefined;
}

export const confinedIn = (source: Pick<Assurance, "sandbox"> | undefined): Confined | undefined =>
  Array.isArray(source?.sandbox?.opened) ? { opened: source.sandbox.opened.map(String) } : undefined;

/** From a stored record, which may have been edited. */
export const assuranceIn = (source: Assurance | undefined): Assurance => ({
  ...(confinedIn(source) && { sandbox: confinedIn(source) }),
  ...(isRecord(source?.signer) && { signer: source.signer }),
  ...(isRecord(source?.reproduction) && { reproduction: source.reproduction }),
});

export const describeConfined = ({ opened }: Confined) =>
  `confined, with ${opened.length ? `these opened: ${opened.join(", ")}` : "nothing opened"}`;

export const describeSigner = ({ name, key }: Signer) => `${name}, with the key ${key}`;

export function describeReproduction({ result, sandbox, notCompared }: Reproduction): string {
  if (result === "impossible") return "It cannot be reproduced, since the spec has no steps.";
  if (result === "blocked") return "It was not reproduced: the leader's own run was blocked.";
  const run = `The leader's own run, ${sandbox ? describeConfined(sandbox) : "not confined"},`;
  const rest = notCompared?.length ? ` Not compared, since they rest on rulings: ${listed(notCompared, 20)}.` : "";
  const same = rest ? "ended alike in what ft can compare" : "reproduced it";
  return `${run} ${result === "same" ? same : "did not reproduce it"}.${rest}`;
}

export const describeAssurance = ({ sandbox, signer, reproduction }: Assurance): string =>
  [
    `The executor's run was ${sandbox ? describeConfined(sandbox) : "not confined"}.`,
    ...(signer ? [`The evidence was signed by ${describeSigner(signer)}.`] : []),
    reproduction ? describeReproduction(reproduction) : "It was not reproduced.",
  ].join(" ");
