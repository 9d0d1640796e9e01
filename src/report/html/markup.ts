import { clip, storable } from "../../util/text.ts";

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

const TONES: Record<string, string> = {
  OK: "ok",
  FAIL: "fail",
  pending: "idle",
  done: "idle",
  SKIPPED: "idle",
  "N/A": "idle",
};

/** Whatever is not a plain result is a warning. */
export const toneOf = (status: string) => TONES[status] ?? "warn";

export const badge = (status: string) => markup`<span class="badge ${toneOf(status)}">${status}</span>`;

/** It may scroll, so the keyboard must be able to reach it. HTML drops a newline that follows the tag. */
export const block = (text: string, most: number, kind = "") =>
  markup`<pre class="${kind}" tabindex="0">\n${clip(text, most)}</pre>`;

export const fold = (heading: Content, aside: Content, body: Content, open = false) =>
  markup`<details class="fold"${open && " open"}><summary><b>${heading}</b><span>${aside}</span></summary>${body}</details>`;
