// `ft verdict` on a list of a million members, with every operator. It runs alone too: node bench/long-list.js
import { fileURLToPath } from "node:url";
import { FT } from "../tests/support/repos.js";
import { deliveredSuite } from "./delivered-suite.js";
import { printHeading, row, timeWithPeak } from "./measure.js";

const SIZE = 1_000_000;
const PICKED = 10_000;
const [MOST_MS, MOST_MEBIBYTES] = [5000, 500];

const listOf = (member) => Array.from({ length: SIZE }, (_, index) => member(index));
const number = (index) => index;
const text = (index) => `item ${index}`;
const object = (index) => ({ id: index, ok: true });

// A scenario each: its list's members, and its checks by their paths from the list. Every one holds, and so must look
// at every member.
const SCENARIOS = {
  "numbers: `every`, `some`, `none`, `equals`, `gte`, `lte`, `count`": [
    number,
    () => [
      ["[*]", { every: { gte: 0, lte: SIZE }, count: SIZE }],
      ["[*]", { some: { equals: SIZE - 1 } }],
      ["[*]", { none: { equals: -1 } }],
    ],
  ],
  "texts: `matches`, `startsWith`, `contains`, `not`": [
    text,
    () => [
      ["[*]", { every: { matches: "^item \\d+$", startsWith: "item" } }],
      ["[*]", { every: { not: { contains: "error" } } }],
      ["", { contains: text(SIZE - 1) }],
    ],
  ],
  "objects: a key of each, `absentOr`": [
    object,
    () => [
      ["[*].ok", { every: { equals: true } }],
      ["[*].error", { absentOr: false }],
    ],
  ],
  "objects: a filter": [object, () => [["[?@.ok == true && @.id >= 0]", { count: SIZE }]]],
  "objects: `..`": [object, () => [["..id", { count: SIZE }]]],
  "objects: `schema` of each": [
    object,
    () => [["[*]", { every: { schema: { required: ["id"], properties: { id: { minimum: 0 } } } } }]],
  ],
  "objects: `schema` with `uniqueItems`": [object, () => [["", { schema: { uniqueItems: true } }]]],
  "objects: `equals` a copy": [object, () => [["", { equals: { from: "$.steps.list.json" } }]]],
  "numbers: `set` and `sequence` of 10,000 that a filter picks": [
    number,
    () => [
      [
        `[?@ >= ${SIZE - PICKED}]`,
        { set: listOf(number).slice(-PICKED).reverse(), sequence: listOf(number).slice(-PICKED) },
      ],
    ],
  ],
};

export async function measureLongLists() {
  for (const [name, [member, checks]] of Object.entries(SCENARIOS)) {
    const entries = checks().map(([path, tests]) => ({ id: "A1", path: `$.steps.list.json${path}`, ...tests }));
    const freshLeader = await deliveredSuite(1, {
      ids: ["A1"],
      criteria: () => `\`\`\`yaml checks\n${entries.map((entry) => `- ${JSON.stringify(entry)}`).join("\n")}\n\`\`\`\n`,
      evidence: () => ({ steps: { list: { json: listOf(member) } } }),
    });
    // It throws unless the verdict is OK.
    const { ms, mebibytes } = timeWithPeak(freshLeader(), [FT, "verdict", "all"]);
    const measured = `${(ms / 1000).toFixed(1)} s, ${mebibytes.toFixed(0)} MiB`;
    row(
      `A million ${name}`,
      measured,
      `${MOST_MS / 1000} s, ${MOST_MEBIBYTES} MiB`,
      ms < MOST_MS && mebibytes < MOST_MEBIBYTES,
    );
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  printHeading();
  await measureLongLists();
}
