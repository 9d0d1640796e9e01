import { parseHandoff } from "../../core/formats/handoff.ts";
import { parseState } from "../../core/formats/state.ts";
import { readText } from "../../core/formats/text.ts";
import { readVerdictRecord } from "../../core/formats/verdict.ts";
import type { FileChange } from "../../core/rules/changes.ts";
import { diffEach, type GraphCommit, isShallow, readGraph } from "../../git/history.ts";
import { readObjects } from "../../git/objects.ts";
import type { Suite } from "../../suite/locate.ts";
import { unlessInvalid } from "../../util/errors.ts";
import type { StateAtCommit } from "./row-history.ts";
import type { SuiteHistory } from "./walk.ts";

function isCode(path: string, { name, layout }: Suite): boolean {
  if (name !== ".") return !path.startsWith(`${name}/`);
  const own = Object.values(layout).filter((entry) => typeof entry === "string");
  return !own.some((entry) => path === entry || path.startsWith(`${entry}/`));
}

/** A merge's diff holds the other side's code, which says nothing of the merge itself. */
async function readCode(suite: Suite, commits: GraphCommit[], isMove: (path: string) => boolean) {
  const moves = commits.filter(
    ({ parents, changes }) => parents.length === 1 && changes[0]?.some(({ path }) => isMove(path)),
  );
  const diffs = await diffEach(
    suite,
    moves.map(({ id, parents }) => `${id} ${parents[0]}`),
    ".",
  );
  const codeIn = (diff: FileChange[] = []) => diff.map(({ path }) => path).filter((path) => isCode(path, suite));
  return new Map(moves.map(({ id }, index) => [id, codeIn(diffs[index])]));
}

/** Reads the history in five git processes, however long it is. It opens no criteria. */
export async function readHistory(suite: Suite, tip: string): Promise<SuiteHistory> {
  const { layout } = suite;
  const [commits, shallow] = await Promise.all([readGraph(suite, tip, suite.name), isShallow(suite)]);
  const isMove = (path: string) =>
    path === layout.state || (path.startsWith(`${layout.reports}/`) && path.endsWith(".verdict.md"));
  const wanted = commits
    .flatMap(({ changes }) => changes.flat())
    .flatMap(({ path, after }) => (after && (isMove(path) || path === layout.handoff) ? [after] : []));
  const [blobs, code] = await Promise.all([readObjects(suite, wanted), readCode(suite, commits, isMove)]);
  const read = <T>(id: string | undefined, parse: (bytes: Buffer, file: string) => T) => {
    const bytes = blobs.get(id ?? "");
    return bytes && unlessInvalid(() => parse(bytes, ""));
  };

  function tableAfter(before: StateAtCommit | undefined, changes: FileChange[]): StateAtCommit | undefined {
    const [state, handoff] = [layout.state, layout.handoff].map((file) => changes.find(({ path }) => path === file));
    const table = read(state?.after, parseState) ?? before;
    if (!table) return undefined;
    return {
      holder: table.holder,
      rows: table.rows,
      pending: [...table.rows.values()].filter(({ status }) => status === "pending").length,
      handoff: handoff ? read(handoff.after, parseHandoff) : before?.handoff,
    };
  }
  const recordIn = (id: string | undefined) =>
    read(id, (bytes, file) => readVerdictRecord(readText(bytes, file), file));
  return { layout, commits, shallow, code, tableAfter, recordIn };
}
