import RandExp from "randexp";
import { compilePattern } from "../../suite/values.ts";

const SAMPLES = 12;
const LOOKAROUND = /\(\?<?[=!]((?:[^()\\]|\\.|\((?:[^()\\]|\\.)*\))*)\)/g;

function generate(source: string, flags: string): string[] {
  try {
    const generator = new RandExp(source.replace(/\(\?<\w+>/g, "("), flags);
    let state = 1;
    generator.max = 3;
    // Seeded, so that a proof gives the same answer each time.
    generator.randInt = (from, to) => {
      state = (state * 48271) % 2147483647;
      return from + (state % (to - from + 1));
    };
    if (/\\[ux]|[^\x20-\x7e]/.test(source)) generator.defaultRange.add(0xa0, 0xd7ff);
    return Array.from({ length: SAMPLES }, () => generator.gen());
  } catch {
    // Syntax that the generator lacks. The caller then reports the check as not proved.
    return [];
  }
}

/** Texts that are likely to match the pattern, or one of its lookarounds. The caller tries each on the real check. */
export function samplesOf(pattern: string): string[] {
  const { source, flags } = compilePattern(pattern);
  const bodies = generate(source.replace(LOOKAROUND, ""), flags);
  const looks = [...source.matchAll(LOOKAROUND)].map(([, inner]) => generate(inner as string, flags));
  const together = looks.map(([first = ""]) => first).join(" ");
  return [...new Set([...bodies, ...bodies.map((body) => `${body}z`), ...looks.flat(), together])];
}

/** Whether a failure to find a match among the samples says little about the pattern. */
export const isHardToSample = (pattern: string) =>
  /\(\?<?[=!]|\\[bBk]/.test(pattern) || !generate(compilePattern(pattern).source, "").length;
