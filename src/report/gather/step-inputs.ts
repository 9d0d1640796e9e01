import type { Step } from "../../runner/steps/parse-steps.ts";
import { isRecord } from "../../util/json.ts";
import { displayText, shellWord } from "../../util/text.ts";

/** What a step was told to do. The evidence holds only what came of it, so this is read from the spec. */
export interface StepInput {
  kind: string;
  text: string;
  /** For an `mcp` step that sends a request. */
  request?: { name: string; input: unknown } | undefined;
}

const wordOf = (word: unknown) => (/^[\w${}./=:-]+$/.test(String(word)) ? word : shellWord(String(word)));
const commandLine = (command: unknown) => (Array.isArray(command) ? command.map(wordOf).join(" ") : command);

function mainValue(options: unknown): unknown {
  if (!isRecord(options)) return Array.isArray(options) ? options.join(" ") : options;
  const { text, prompt, key, name, tool, method, command, args, url } = options;
  const value = text ?? prompt ?? key ?? name ?? tool ?? method ?? commandLine(command ?? args) ?? url;
  return typeof value === "string" ? value : "";
}

export function describeInput({ name: kind, options }: Step, tokens: unknown): StepInput {
  const fill = (_: string, value: unknown) =>
    typeof value === "string" && isRecord(tokens)
      ? value.replace(/\$\{tokens\.([\w-]+)\}/g, (variable, name) => displayText(tokens[name] ?? variable))
      : value;
  const filled: unknown = JSON.parse(JSON.stringify(options ?? "", fill));
  // The keys of these two are paths, whatever they are called.
  const text = ["write", "pages"].includes(kind) ? Object.keys(filled ?? {}).join(" ") : String(mainValue(filled));
  const sends = kind === "mcp" && isRecord(filled) && (filled.tool ?? filled.method);
  return { kind, text, request: sends ? { name: text, input: filled.arguments ?? filled.params } : undefined };
}
