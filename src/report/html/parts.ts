import { type Content, markup } from "../markup.ts";
import { clip } from "../text.ts";

const TONES: Record<string, string> = { OK: "ok", FAIL: "fail", pending: "idle", done: "idle", SKIPPED: "idle" };

/** Whatever is not a plain result is a warning. */
export const toneOf = (status: string) => TONES[status] ?? "warn";

export const badge = (status: string) => markup`<span class="badge ${toneOf(status)}">${status}</span>`;

/** It may scroll, so the keyboard must be able to reach it. HTML drops a newline that follows the tag. */
export const block = (text: string, most: number, kind = "") =>
  markup`<pre class="${kind}" tabindex="0">\n${clip(text, most)}</pre>`;

export const fold = (heading: Content, aside: Content, body: Content, open = false) =>
  markup`<details class="fold"${open && " open"}><summary><b>${heading}</b><span>${aside}</span></summary>${body}</details>`;
