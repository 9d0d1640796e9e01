import { storable } from "./text.ts";

/** HTML or XML that ft wrote. Any other value put into a template is text. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (content === false || content === undefined) return "";
  return storable(String(content)).replace(/[&<>"]/g, (character) => ENTITIES[character] as string);
}

/** A template whose values are escaped. Attributes must be in double quotes. */
export const markup = (parts: TemplateStringsArray, ...values: Content[]) =>
  new Markup(parts.reduce((source, part, index) => source + sourceOf(values[index - 1]) + part));
