// Evidence says in the text itself where something is missing, so that the mark survives any copy of the value.
// A check for absence never passes on a value that holds one.

/** Appended to a string, or as the last item of a list, that was cut at a limit. */
export const cutMarker = (limit: string) => `[ft:cut at ${limit}]`;

/** Stands where a secret was removed. */
export const redactedMarker = (what: string) => `[ft:redacted ${what}]`;

export const hasGap = (text: string) =>
  text.includes("[ft:") && (text.includes("[ft:cut ") || text.includes("[ft:redacted "));
