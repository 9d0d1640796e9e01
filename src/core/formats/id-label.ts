const ID = /^([A-Z]{1,3})(\d{1,4})(?![\p{L}\d])/u;
const DASH = "[-‐‑‒–—―−~]";
const RANGE = new RegExp(`^\\s*(?:${DASH}{1,2}|\\.{2,3}|…|to|through|thru|à)\\s*`, "i");
// `A3-5` is a range, but `A1 — 3 tools` is a label and its title.
const SHORT_RANGE = new RegExp(`^(?:${DASH}|\\.{2,3}|…)(\\d{1,4})(?![\\p{L}\\d])`, "u");
const AND = /^\s*(?:,\s*and|[,;/&+]|and|et)\s*/i;

export interface IdLabel {
  ids: string[];
  /** What follows the IDs, without emphasis. */
  rest: string;
}

/** Reads the IDs that open a text, in any spelling: `A1`, `A1, A2`, `**A3**–**A5**`, `A3..5`, `A3 to A5`. */
export function readIdLabel(text: string): IdLabel | undefined {
  let rest = text.replace(/[*_`]/g, "").trimStart();
  const ids: string[] = [];
  for (let match = ID.exec(rest); match; ) {
    const [first, letters, digits] = match as unknown as [string, string, string];
    ids.push(first);
    rest = rest.slice(first.length);

    const link = RANGE.exec(rest)?.[0];
    const named = link === undefined ? null : ID.exec(rest.slice(link.length));
    const short = SHORT_RANGE.exec(rest);
    const last = Number(named?.[1] === letters ? named[2] : short?.[1]);
    if (last > Number(digits)) {
      for (let number = Number(digits) + 1; number <= last; number++) {
        ids.push(letters + String(number).padStart(digits.length, "0"));
      }
      rest = rest.slice(named ? `${link}${named[0]}`.length : short?.[0].length);
    }

    const and = AND.exec(rest)?.[0];
    match = and === undefined ? null : ID.exec(rest.slice(and.length));
    if (match) rest = rest.slice(and?.length);
  }
  return ids.length ? { ids, rest } : undefined;
}
