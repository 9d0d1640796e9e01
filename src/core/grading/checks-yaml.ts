import { CORE_SCHEMA, load, type State, Type, YAMLException } from "js-yaml";
import { FileError } from "../../util/errors.ts";
import type { Fence } from "../formats/markdown.ts";
import { YAML_NEXT_STEP } from "../formats/yaml.ts";

// Checks are read by js-yaml 4 alone. `yaml` and js-yaml 5 refuse a wrapped list or string that is not indented.

const numberType = (name: string, spelling: RegExp) =>
  new Type(`tag:yaml.org,2002:${name}`, {
    kind: "scalar",
    // A hash such as 12e4567 is too large for a number, and stays text.
    resolve: (text) => spelling.test(text) && (Number.isFinite(Number(text)) || /inf|nan/i.test(text)),
    construct: (text) => Number(text.replace(/\.inf/i, "Infinity")),
  });

/** YAML 1.2's numbers, as in ft's other files. js-yaml's own include `0b1` and `-0x1`, and leave out `-.5`. */
const schema = CORE_SCHEMA.extend({
  implicit: [
    numberType("int", /^([-+]?\d+|0o[0-7]+|0x[\da-fA-F]+)$/),
    numberType("float", /^([-+]?((\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?|\.(inf|Inf|INF))|\.(nan|NaN|NAN))$/),
  ],
});

// js-yaml refuses a control character, such as a pasted colour code, so each passes through it as a private-use one.
const hideControls = (text: string) => text.replace(/[^\t\n -~\xa0-\uffff]/g, (one) => `\udbff${shift(one, 0xdf00)}`);
const showControls = (text: string) => text.replace(/\udbff([\udf00-\udf9f])/g, (_, one) => shift(one, -0xdf00));
const shift = (character: string, by: number) => String.fromCharCode(character.charCodeAt(0) + by);

/** `children` are a list's members, or a mapping's keys and values in turns. `size` counts an alias as a copy. */
type YamlNode = { line: number; value?: unknown; children: YamlNode[]; size: number };

/** The fence's value, and the file's line for the key or member at a path, or for its nearest parent that exists. */
export function readChecksYaml({ text, line }: Fence, file: string) {
  const invalid = (at: number) => new FileError(file, line + at, "invalid YAML in the checks", YAML_NEXT_STEP);
  const collections = new Map<unknown, YamlNode>();
  // A quote left open runs on to the next one, where the error is then found. This leads back to its line.
  const quoteStarts = new Map<number, number>();
  const open: YamlNode[] = [{ line: 0, children: [], size: 0 }];
  function listener(event: "open" | "close", state: State): void {
    if (event === "open") return void open.push({ line: state.line, children: [], size: 1 });
    const node = open.pop() as YamlNode;
    const parent = open.at(-1) as YamlNode;
    if (typeof state.result === "string") state.result = showControls(state.result);
    if (state.kind === "scalar" && state.line > node.line) quoteStarts.set(state.line, node.line);
    node.value = state.result;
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
  function lineOf([key, ...rest]: PropertyKey[], value: unknown): number | undefined {
    const { children = [] } = collections.get(value) ?? {};
    const node =
      typeof key === "number" ? children[key] : children.find((child, at) => at % 2 === 0 && child.value === key);
    return node && (lineOf(rest, (value as Record<PropertyKey, unknown>)[key as string]) ?? line + node.line);
  }
  try {
    const value = load(hideControls(text), { schema, listener });
    return { value, lineOf: (path: PropertyKey[]) => lineOf(path, value) ?? line };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const at = Math.min(error.mark?.line ?? 0, text.split("\n").length - 1);
    throw invalid(quoteStarts.get(at) ?? at);
  }
}
