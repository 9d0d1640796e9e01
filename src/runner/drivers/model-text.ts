// What a model says proves nothing about the agent, so it must pass neither for a notice nor for a prompt.

export const MODEL_TEXT = "[model text]";

const LONGEST_PROMPT = 80;

const escapePattern = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
const squeeze = (text: string) => text.replace(/\s+/g, "");

/** Puts a marker where a reply stands whole, on lines of its own. */
export function maskModelText(output: string, replies: string[]): string {
  return replies.reduce((text, reply) => {
    const words = reply.split(/\s+/).filter(Boolean).map(escapePattern);
    return words.length ? text.replace(new RegExp(`^[ \\t]*${words.join("\\s+")}$`, "m"), MODEL_TEXT) : text;
  }, output);
}

/** Whether the output ends with a start of the reply, on a line of it that looks like a prompt. */
export function endsInModelText(output: () => string, reply: string, looksIdle: (line: string) => boolean): boolean {
  let before = "";
  for (const line of reply.split("\n")) {
    // Streamed text may stop anywhere in a line: "> quoted" passes through "> ".
    for (let length = 1; length <= Math.min(line.length, LONGEST_PROMPT); length++) {
      if (!looksIdle(line.slice(0, length))) continue;
      const [shown, start] = [squeeze(output()), before + squeeze(line.slice(0, length))];
      // A second likeness, further down, is the real prompt.
      if (shown.endsWith(start) && shown.indexOf(start) === shown.length - start.length) return true;
    }
    before += squeeze(line);
  }
  return false;
}
