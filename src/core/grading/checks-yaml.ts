import { CORE_SCHEMA, load, type State, Type, YAMLException } from "js-yaml";
import { FileError } from "../../util/errors.ts";
import { exactNumber } from "../../util/json.ts";
import type { Slip } from "../formats/handwritten.ts";
import type { Fence } from "../formats/markdown.ts";
import { YAML_NEXT_STEP } from "../formats/yaml.ts";
import type { Path } from "./tokens.ts";
import { causeOf, type Scalar } from "./yaml-slips.ts";

// Checks are read by js-yaml 4 alone. `yaml` and js-yaml 5 refuse a wrapped list or string that is not indented.

/** An integer keeps its digits: outside the safe range it is a bigint, as in the evidence. */
function toNumber(text: string): number | bigint {
  const double = Number(text.replace(/\.inf/i, "Infinity"));
  if (Math.abs(double) <= Number.MAX_SAFE_INTEGER || /inf|nan/i.test(text)) return double;
  return INTEGER.test(text) ? BigInt(text) : (exactNumber(text.replace(/^\+|\.(?!\d)/g, "")) ?? double);
}

const INTEGER = /^([-+]?\d+|0o[0-7]+|0x[\da-fA-F]+)$/;

const numberType = (name: string, spelling: RegExp) =>
  new Type(`tag:yaml.org,2002:${name}`, {
    kind: "scalar",
    // A hash such as 12e4567 is too large for a number, and stays text.
    resolve: (text) =>
      spelling.test(text) && (name === "int" || Number.isFinite(Number(text)) || /inf|nan/i.test(text)),
    construct: toNumber,
  });

/** YAML 1.2's numbers, as in ft's other files. js-yaml's own include `0b1` and `-0x1`, and leave out `-.5`. */
const schema = CORE_SCHEMA.extend({
  implicit: [
    numberType("int", INTEGER),
    numberType("float", /^([-+]?((\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?|\.(inf|Inf|INF))|\.(nan|NaN|NAN))$/),
  ],
});

// js-yaml refuses a control character, such as a pasted colour code, so each passes through it as a private-use one.
const hideControls = (text: string) => text.replace(/[^\t\n -~\xa0-\uffff]/g, (one) => `\udbff${shift(one, 0xdf00)}`);
const showControls = (text: string) => text.replace(/\udbff([\udf00-\udf9f])/g, (_, one) => shift(one, -0xdf00));
const shift = (character: string, by: number) => String.fromCharCode(character.charCodeAt(0) + by);

/** `children` are a list's members, or a mapping's keys and values in turns. `size` counts an alias as a copy. */
type YamlNode = { line: number; start: number; end: number; value?: unknown; children: YamlNode[]; size: number };

/** Every scalar under a node, with its path. */
function scalarsIn(node: YamlNode, path: Path, input: string, collections: Map<unknown, YamlNode>): Scalar[] {
  const { value, start, end } = node;
  if (!(value instanceof Object)) {
    // A node's text takes in the blanks and comments before it, and an empty one's is nothing else.
    const typed = input.slice(start, end).trimEnd();
    const source = typed.replace(/^(?:\s|#.*)*(?:(?:&[\w-]+|!!\w+)\s+)?/, "");
    const rest = source ? start + typed.length : start;
    return [
      {
        path,
        value,
        source,
        after: input
          .slice(rest, rest + 200)
          .split("\n", 1)
          .join(),
      },
    ];
  }
  const children = collections.get(value)?.children ?? [];
  const isList = Array.isArray(value);
  let next = 0;
  const nodeOf = (key: PropertyKey, item: unknown): YamlNode | undefined => {
    if (!isList)
      return children[children.findIndex((child, at) => isPair(child, children[at + 1], key, item)) + 1 || -1];
    let at = next;
    while (at < children.length && !Object.is(children[at]?.value, item)) at++;
    if (at < children.length) next = at + 1;
    return children[at];
  };
  return (isList ? [...value.entries()] : Object.entries(value)).flatMap(([key, item]) => {
    const child = nodeOf(key, item);
    if (child) return scalarsIn(child, [...path, key], input, collections);
    // An empty member of a list has no node, and neither has the value of `a` in `{ a, b: 1 }`.
    return item === null ? [{ path: [...path, key], value: null, source: "", after: "" }] : [];
  });
}

const isPair = (key: YamlNode, value: YamlNode | undefined, name: PropertyKey, item: unknown) =>
  String(key.value) === name && value !== undefined && Object.is(value.value, item);

/** The fence's value, and the file's line for the key or member at a path, or for its nearest parent that exists. */
export function readChecksYaml({ text, line }: Fence, file: string) {
  const invalid = (at: number, [cause, nextStep]: Partial<Slip> = []) =>
    new FileError(
      file,
      line + at,
      `invalid YAML in the checks${cause ? `: ${cause}` : ""}`,
      nextStep ?? YAML_NEXT_STEP,
    );
  const input = hideControls(text);
  const collections = new Map<unknown, YamlNode>();
  // A quote left open runs on to the next one, where the error is then found. This leads back to its line.
  const quoteStarts = new Map<number, number>();
  const open: YamlNode[] = [{ line: 0, start: 0, end: 0, children: [], size: 0 }];
  function listener(event: "open" | "close", state: State): void {
    if (event === "open")
      return void open.push({ line: state.line, start: state.position, end: 0, children: [], size: 1 });
    const node = open.pop() as YamlNode;
    const parent = open.at(-1) as YamlNode;
    if (input !== text && typeof state.result === "string") state.result = showControls(state.result);
    if (state.kind === "scalar" && state.line > node.line) quoteStarts.set(state.line, node.line);
    node.value = state.result;
    node.end = state.position;
    if (node.value instanceof Object && !collections.has(node.value)) {
      // Only an alias has no kind. This one stands inside its own anchor, so it would never end.
      if (!state.kind) throw invalid(node.line);
      collections.set(node.value, node);
    }
    parent.children.push(node);
    parent.size += (collections.get(node.value) ?? node).size;
    // A few nested aliases can stand for billions of values.
    if (parent.size > 100 * (text.length + 1)) throw invalid(node.line);
  }
  function lineOf([key, ...rest]: Path, value: unknown): number | undefined {
    if (key === undefined) return undefined;
    const { children = [] } = collections.get(value) ?? {};
    const node =
      typeof key === "number" ? children[key] : children.find((child, at) => at % 2 === 0 && child.value === key);
    return node && (lineOf(rest, (value as Record<PropertyKey, unknown>)[key as string]) ?? line + node.line);
  }
  try {
    const value = load(input, { schema, listener });
    return {
      value,
      lineOf: (path: Path) => lineOf(path, value) ?? line,
      /** How one of the lists or mappings in `value` was typed. */
      sourceOf(part: unknown) {
        const node = collections.get(part);
        return {
          text: input.slice(node?.start, node?.end),
          scalars: () => (node ? scalarsIn(node, [], input, collections) : []),
        };
      },
    };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const lines = text.split("\n");
    const at = Math.min(error.mark?.line ?? 0, lines.length - 1);
    throw invalid(quoteStarts.get(at) ?? at, causeOf(error.reason, [lines[at - 1], lines[at]]));
  }
}
