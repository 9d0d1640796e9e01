import { render, Static, Text } from "ink";
import type { Progress } from "../../runner/scenario/job.ts";
import type { Context } from "../../util/context.ts";
import { oneLine, plural, seconds, widest } from "../../util/text.ts";
import { Lines } from "./lines.tsx";
import { paint } from "./paint.ts";
import { describeEnding, describeInterruption } from "./results.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 125;
const BAR_WIDTH = 30;

interface Board {
  total: number;
  since: number;
  finished: number;
  setup: string | undefined;
  running: Map<string, { step: string; since: number }>;
  /** The runs that ended badly or were set aside. They stay on the screen. */
  lasting: string[];
}

const tint = (style: Parameters<typeof paint>[0], text: string) => paint(style, text, process.stderr);

function liveLines({ total, since, finished, setup, running }: Board): string[] {
  const now = performance.now();
  const spinner = tint("cyan", SPINNER.charAt(Math.floor(now / FRAME_MS) % SPINNER.length));
  const filled = Math.floor((BAR_WIDTH * finished) / total);
  const bar = tint("cyan", "━".repeat(filled)) + tint("dim", "─".repeat(BAR_WIDTH - filled));
  // A view as tall as the screen would make Ink clear it, scrollback included.
  const shown = [...running].slice(0, Math.max(0, process.stderr.rows - 5));
  const width = widest(shown.map(([slug]) => slug));
  return [
    ...(setup ? [`${spinner} set-up: ${oneLine(setup)}`] : []),
    ...shown.map(
      ([slug, run]) => `${spinner} ${slug.padEnd(width)}  ${tint("dim", `${seconds(now - run.since)}  ${run.step}`)}`,
    ),
    ...(running.size > shown.length ? [tint("dim", `  and ${running.size - shown.length} more`)] : []),
    `${bar}  ${finished}/${total} run  ${tint("dim", seconds(now - since))}`,
  ];
}

function closingLine({ total, finished, since }: Board): string {
  const count = `${finished < total ? `${finished} of ` : ""}${plural(total, "scenario")}`;
  return `Ran ${count} in ${seconds(performance.now() - since)}.`;
}

const ProgressView = ({ board, live }: { board: Board; live: boolean }) => (
  <>
    <Static items={[...board.lasting]}>{(text, index) => <Text key={index}>{text}</Text>}</Static>
    <Lines texts={live ? liveLines(board) : [closingLine(board)]} />
  </>
);

/** Draws on a timer and not on each event, so that a thousand quick scenarios cost no more than a few slow ones. */
export function drawProgress(context: Context, total: number): Progress {
  const board: Board = {
    total,
    since: performance.now(),
    finished: 0,
    setup: undefined,
    running: new Map(),
    lasting: [],
  };
  const ink = render(<ProgressView board={board} live />, { stdout: process.stderr, patchConsole: false });
  const timer = setInterval(() => ink.rerender(<ProgressView board={board} live />), FRAME_MS);
  const finish = () => {
    clearInterval(timer);
    ink.rerender(<ProgressView board={board} live={false} />);
    ink.unmount();
    ink.cleanup();
  };
  const withdraw = context.onAbort(finish);
  return {
    listen(event) {
      board.setup = event.type === "setup" ? event.command : undefined;
      if (event.type === "started") board.running.set(event.slug, { step: "", since: performance.now() });
      if (event.type === "step") Object.assign(board.running.get(event.slug) ?? {}, { step: event.step });
      if (event.type === "interrupted") {
        board.lasting.push(describeInterruption(event.slug));
        ink.rerender(<ProgressView board={board} live />);
      }
      if (event.type !== "finished") return;
      board.finished++;
      board.running.delete(event.slug);
      const { status, notApplicable } = event.artifacts.outcome;
      if (notApplicable) board.lasting.push(tint("dim", `- ${oneLine(describeEnding(event))}`));
      else if (status !== "completed") board.lasting.push(`${tint("yellow", "!")} ${oneLine(describeEnding(event))}`);
    },
    close() {
      withdraw();
      finish();
    },
  };
}
