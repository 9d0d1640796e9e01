import { diffArrays } from "diff";
import { cutMarker } from "../../core/formats/markers.ts";
import { lettersOf } from "../../model/traffic/given-words.ts";
import { SCROLLBACK, type Screen } from "./screen.ts";

/** Past this many changed lines, a comparison takes too long, and lines are counted instead. */
const LONGEST_DIFF = 1000;

/** The lines of `now` that `before` did not have. A line that has only moved is not new; a second copy of it is. */
export function newLines(before: string[], now: string[]): string[] {
  const changes = diffArrays(before, now, { maxEditLength: LONGEST_DIFF });
  if (changes) return changes.flatMap(({ added, value }) => (added ? value : []));
  const left = new Map<string, number>();
  for (const line of before) left.set(line, (left.get(line) ?? 0) + 1);
  return now.filter((line) => (left.set(line, (left.get(line) ?? 0) - 1).get(line) as number) < 0);
}

/**
 * What a step adds to a screen that is redrawn in place. That includes what came and went, such as a notice that
 * faded or lines that scrolled off a screen with no scrollback: a check for absence must see those too.
 */
export class AddedText {
  private before: string[] = [];
  /** By its letters, so that a spinner's frames are one line. */
  private passing = new Map<string, string>();

  constructor(private readonly screen: Screen) {}

  see(lines: string[]): void {
    for (const line of lines) if (this.passing.size <= SCROLLBACK) this.passing.set(lettersOf(line), line);
  }

  peek(): string {
    const now = this.lines();
    const lasting = new Set([...this.before, ...now].map(lettersOf));
    // A line that was being typed or streamed is the start of a later one.
    const sorted = [...new Set([...this.passing.keys(), ...now.map(lettersOf)])].sort();
    const unfinished = new Set(sorted.filter((letters, at) => sorted[at + 1]?.startsWith(letters)));
    const gone = [...this.passing].filter(([letters]) => letters && !lasting.has(letters) && !unfinished.has(letters));
    const isCut = this.passing.size > SCROLLBACK;
    return [
      ...gone.map(([, line]) => line),
      ...(isCut ? [cutMarker(`${SCROLLBACK} lines`)] : []),
      ...newLines(this.before, now),
    ].join("\n");
  }

  take(): string {
    const text = this.peek();
    this.before = this.lines();
    this.passing = new Map();
    return text;
  }

  private lines = () => this.screen.linesFrom({ line: 0 }).filter(lettersOf);
}
