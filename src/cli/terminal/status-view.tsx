import { Box, type Key, render, Text, useInput } from "ink";
import { useState } from "react";
import { markOfStanding } from "../../core/rules/mark.ts";
import type { Standing } from "../../core/rules/standing.ts";
import type { Context } from "../../util/context.ts";
import { Lines } from "./lines.tsx";
import type { Observation } from "./observe.ts";
import { paint } from "./paint.ts";
import { assertionLines, listHeight, listLines } from "./status-screen.ts";

const ALTERNATE_SCREEN = { on: "\x1b[?1049h\x1b[H", off: "\x1b[?1049l" };
const KEYS = "↑↓ row  PgUp PgDn page  n next not OK  ←→ scroll assertions  q quit";
const INTERRUPTED = 130;

function nextNotOk(rows: Standing[], from: number): number {
  const indexes = rows.flatMap((row, index) => (markOfStanding(row) === "OK" ? [] : [index]));
  return indexes.find((index) => index > from) ?? indexes[0] ?? from;
}

function move(from: number, input: string, key: Key, rows: Standing[], page: number): number {
  if (key.upArrow || input === "k") return from - 1;
  if (key.downArrow || input === "j") return from + 1;
  if (key.pageUp) return from - page;
  if (key.pageDown || input === " ") return from + page;
  if (key.home || input === "g") return 0;
  if (key.end || input === "G") return rows.length - 1;
  return input === "n" ? nextNotOk(rows, from) : from;
}

function StatusView({ seen }: { seen: Observation }) {
  const rows = seen.status.scenarios;
  const [place, setPlace] = useState({ row: 0, assertion: 0 });
  const within = (index: number, length: number) => Math.max(0, Math.min(index, length - 1));
  // One line short of the screen, or Ink would clear all of it for every frame.
  const screen = {
    seen,
    chosen: within(place.row, rows.length),
    width: process.stdout.columns,
    height: process.stdout.rows - 1,
  };
  const chosen = rows[screen.chosen];
  const assertions = chosen ? assertionLines(chosen) : [];

  useInput((input, key) => {
    if (input === "q" || key.escape) process.exit(0);
    if (key.ctrl && input === "c") process.exit(INTERRUPTED);
    setPlace(({ row, assertion }) => {
      if (key.leftArrow || key.rightArrow)
        return { row, assertion: within(assertion + (key.leftArrow ? -1 : 1), assertions.length) };
      // Keys that were typed quickly arrive together.
      const step = (from: number, one: string) => within(move(from, one, key, rows, listHeight(screen)), rows.length);
      return { row: (input ? [...input] : [""]).reduce(step, within(row, rows.length)), assertion: 0 };
    });
  });

  const above = listLines(screen);
  const paneHeight = Math.max(0, screen.height - above.length - 1);
  const first = within(place.assertion, assertions.length);
  const [leading = "", ...rest] = assertions.slice(first, first + paneHeight);
  return (
    <Box flexDirection="column">
      <Lines texts={above} />
      <Box flexDirection="column" height={paneHeight} overflow="hidden">
        <Box flexDirection="column" flexShrink={0}>
          <Text>{leading}</Text>
          <Lines texts={rest} />
        </Box>
      </Box>
      <Lines texts={[paint("dim", KEYS)]} />
    </Box>
  );
}

/** Takes the alternate screen, and gives it back however ft ends. */
export function drawStatus(context: Context, first: Observation) {
  let latest: Observation = { ...first, origin: `${first.origin}, until the first look` };
  process.stdout.write(ALTERNATE_SCREEN.on);
  const ink = render(<StatusView seen={latest} />, { exitOnCtrlC: false, patchConsole: false });
  const show = (seen: Observation) => {
    latest = seen;
    ink.rerender(<StatusView seen={seen} />);
  };
  const redraw = () => show(latest);
  // Ahead of Ink's own listener, which would draw the old height.
  process.stdout.prependListener("resize", redraw);
  const close = () => {
    withdraw();
    process.stdout.off("resize", redraw);
    ink.unmount();
    process.stdout.write(ALTERNATE_SCREEN.off);
  };
  const withdraw = context.onAbort(close);
  return { show, close };
}
