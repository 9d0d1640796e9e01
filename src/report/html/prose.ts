import type { Nodes } from "mdast";
import { remark } from "remark";
import remarkGfm from "remark-gfm";
import { clip } from "../../util/text.ts";
import { type Content, markup } from "./markup.ts";

/** Parsing is slower than linear on some input, and nests as deep as the text is long. */
const LONGEST_PARSED = 3000;

const TAGS: Record<string, string> = {
  paragraph: "p",
  heading: "p",
  strong: "b",
  emphasis: "i",
  delete: "s",
  inlineCode: "code",
  code: "pre",
  blockquote: "blockquote",
  listItem: "li",
  table: "table",
  tableRow: "tr",
  tableCell: "td",
};

const reader = remark().use(remarkGfm);

/** Only the tags above are made. HTML, links and images stay the text that was written. */
function render(node: Nodes, source: string): Content {
  const tag = node.type === "list" ? (node.ordered ? "ol" : "ul") : TAGS[node.type];
  if (node.type === "text") return node.value;
  if (!tag && node.type !== "root") return source.slice(node.position?.start.offset, node.position?.end.offset);
  const inner =
    "children" in node ? node.children.map((child) => render(child, source)) : "value" in node && node.value;
  return tag ? markup`<${tag}>${inner}</${tag}>` : inner;
}

/** A criterion or a verdict's actions. */
export function prose(source: string): Content {
  if (source.length > LONGEST_PARSED) return markup`<pre>${clip(source, 5 * LONGEST_PARSED)}</pre>`;
  const hasSyntax = /[*_`~\\&|]|^\s*([-+>#]|\d+[.)])|\n\n/m.test(source);
  return hasSyntax ? render(reader.parse(source), source) : markup`<p>${source}</p>`;
}
