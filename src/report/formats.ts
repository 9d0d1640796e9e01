import type { Results } from "./gather/results.ts";

interface Format {
  /** Its name in the folder of `ft run --out`. */
  file: string;
  load(): Promise<(results: Results) => string>;
}

export const FORMATS = {
  html: { file: "report.html", load: async () => (await import("./html/page.ts")).formatHtml },
  junit: { file: "junit.xml", load: async () => (await import("./junit.ts")).formatJunit },
  markdown: { file: "report.md", load: async () => (await import("./markdown.ts")).formatMarkdown },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof FORMATS;

export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];

export const formatReport = async (format: FormatName, results: Results) => (await FORMATS[format].load())(results);
