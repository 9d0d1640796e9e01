// ft's evidence has `${workspace}` where a program printed an absolute path, so `not: { matches: ^/ }` would pass on the
// output of `pwd`. A check about paths must therefore hold with typical paths in place of the names too.
import { isRecord } from "../../util/json.ts";
import { isEnvelope, type Raws } from "../formats/evidence.ts";

export const NAMED_FOLDER =
  "a folder's name, such as ${workspace} or ~, that stands for an absolute path with which the check would not hold";

const MACHINES = [
  { temporary: "/tmp/x", user: "/home/x", code: "/tmp/x" },
  { temporary: "/tmp/x", user: "/root", code: "/home/x" },
  { temporary: "/var/folders/x", user: "/Users/x", code: "/Users/x" },
];

const NAME = /\$\{(workspace|home|project|suite|ft)\}|(?<![\w.~}-])~(?=[/"'\n]|$)/g;

function typicalPath(name: string, { temporary, user, code }: (typeof MACHINES)[number]): string {
  if (name === "~") return user;
  return `${name === "workspace" || name === "home" ? temporary : code}/${name}`;
}

/** A check that spells a name, plainly or in a pattern such as `\$\{\w+\}`, asks for the name and not for a path. */
const spells = (text: string, name: string) =>
  name === "~" ? text.includes("~") : new RegExp(String.raw`\b${name}\b[^/]*\}|\\\$\\?\{[^a-z]`).test(text);

export const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : value instanceof Object ? Object.values(value).flatMap(textsIn) : [];

/** Copies only what changes, since the evidence may be large. */
function rewritten(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) {
    const items = value.map((item) => rewritten(item, change));
    return items.some((item, index) => item !== value[index]) ? items : value;
  }
  if (!isRecord(value)) return value;
  let copy: Record<string, unknown> | undefined;
  for (const key in value) {
    const item = rewritten(value[key], change);
    if (item === value[key]) continue;
    copy ??= { ...value };
    copy[key] = item;
  }
  return copy ?? value;
}

/** The evidence as some typical machines gave it. None, unless the check is about paths and a name may hide one. */
export function* withFoldersSpeltOut(path: string, tests: object, raws: Raws): Generator<Raws> {
  // Before its first filter a path has only keys, which stay as they are.
  const texts = [path.replace(/^[^?]*/, ""), ...textsIn(tests)];
  if (!texts.some((text) => text.includes("/"))) return;
  const asked = new Map<string, boolean>();
  const isAskedFor = (name: string) => {
    if (!asked.has(name))
      asked.set(
        name,
        texts.some((text) => spells(text, name)),
      );
    return asked.get(name);
  };
  for (const machine of MACHINES) {
    const spellOut = (text: string) =>
      text.replace(NAME, (whole, name = "~") => (isAskedFor(name) ? whole : typicalPath(name, machine)));
    const spelt = new Map([...raws].map(([key, raw]) => [key, isEnvelope(raw) ? rewritten(raw, spellOut) : raw]));
    if ([...raws].every(([key, raw]) => spelt.get(key) === raw)) return;
    yield spelt;
  }
}
