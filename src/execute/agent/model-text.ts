// What a model says proves nothing about the agent, so it must pass neither for a notice nor for a prompt.

export const MODEL_TEXT = "[model text]";

const escapePattern = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
const squeeze = (text: string) => text.replace(/\s+/g, "");

/** Puts a marker where a reply stands whole, on lines of its own. */
export function maskModelText(output: string, replies: string[]): string {
  return replies.reduce((text, reply) => {
    const words = reply.split(/\s+/).filter(Boolean).map(escapePattern);
    return words.length ? text.replace(new RegExp(`^[ \\t]*${words.join("\\s+")}$`, "m"), MODEL_TEXT) : text;
  }, output);
}

/** Whether the screen ends in the middle or at the end of a reply, on a line of it that looks like a prompt. */
export function endsInModelText(
  output: () => string,
  replies: string[],
  looksIdle: (line: string) => boolean,
): boolean {
  return replies.some((reply) => {
    const lines = reply.split("\n");
    return lines.some((line, index) => {
      const before = lines.slice(0, index).join("");
      // Streamed text may stop anywhere in a line: "> quoted" passes through "> ".
      for (let length = 1; length <= Math.min(line.length, 80); length++) {
        const part = line.slice(0, length);
        if (!looksIdle(part) || !squeeze(output()).endsWith(squeeze(before + part))) continue;
        // The real prompt after a reply that is nothing but a prompt's likeness is the second of them.
        return squeeze(before) !== "" || !squeeze(output()).includes(squeeze(reply + part));
      }
      return false;
    });
  });
}
