const crlf = (text) => text.replaceAll("\n", "\r\n");

/** The same text as editors and shells really save it. */
export const SAVED_FORMS = {
  plain: (text) => Buffer.from(text),
  crlf: (text) => Buffer.from(crlf(text)),
  bom: (text) => Buffer.from(`\uFEFF${text}`),
  "PowerShell redirect": (text) => Buffer.from(`\uFEFF${crlf(text)}`, "utf16le"),
  "UTF-16 big-endian": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
  "no final newline": (text) => Buffer.from(text.trimEnd()),
};
