import { Liquid } from "liquidjs";
import { isRecord } from "../../util/json.ts";
import { shellWord } from "../../util/text.ts";

// With `templates` given, a template can include no file.
const liquid = new Liquid({ strictVariables: true, strictFilters: true, ownPropertyOnly: true, templates: {} });
liquid.registerFilter("shell", (value) => shellWord(String(value)));

const ONE_VALUE = /^\{\{((?:(?!\}\}).)*)\}\}$/s;

/**
 * Fills in a target's Liquid templates, in texts and keys. A text that is one `{{ … }}` takes that value's type: a list
 * is spread into the list around it, and a key whose value is null is left out.
 */
export function fillTemplates<T>(template: T, values: Record<string, unknown>): T {
  const toText = (text: string): string => liquid.parseAndRenderSync(text, values);
  const fill = (part: unknown): unknown => {
    if (Array.isArray(part))
      return part.flatMap((item) => (typeof item === "string" ? (fill(item) ?? []) : [fill(item)]));
    if (isRecord(part)) {
      const entries = Object.entries(part).map(([key, item]) => [toText(key), fill(item)]);
      return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
    }
    if (typeof part !== "string") return part;
    const expression = ONE_VALUE.exec(part)?.[1];
    return expression === undefined ? toText(part) : (liquid.evalValueSync(expression, values) ?? undefined);
  };
  return fill(template) as T;
}
