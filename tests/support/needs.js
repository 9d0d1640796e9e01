import { SUITE, suiteFiles } from "./repos.js";

export const CONFIG = `${SUITE}/ft.yaml`;
export const LACKING = "it needs compaction (it has none)";

export const needing = (need) => ({ steps: `- needs: [${need}]\n- id: ask\n  run: echo 42` });

/** `plain`, the default target, lacks compaction and `full` has it. No scenario starts either. */
export const suiteWithNeeds = (scenarios = { "01-answer": {}, "02-compact": needing("compaction") }) => ({
  ...suiteFiles(scenarios),
  [CONFIG]: `targets:
  plain: { command: [x], capabilities: { compaction: it has none } }
  full: { command: [y], kinds: { compaction: condense } }
`,
});

/** Changes delivered evidence, as an executor with an editor could. */
export function editEvidence(executor, slug, edit) {
  const path = `${SUITE}/reports/${slug}.raw.json`;
  executor.pull();
  const raw = JSON.parse(executor.read(path));
  edit(raw);
  executor.push({ [path]: JSON.stringify(raw) });
}

export const claimSetAside = (raw) =>
  Object.assign(raw, { steps: {}, run: { status: "blocked", problems: [], notApplicable: "I say so" } });
