import type { Envelope } from "../suite/envelope.ts";
import type { DeclaredAssertion } from "../suite/spec.ts";

/** Indented four spaces, a program's output can open no heading and no fence. */
const asCodeBlock = (text: string) => text.trimEnd().replace(/^/gm, "    ");

function narrative({ ft, run, steps }: Envelope): string[] {
  const target = ft.target ? `, target ${ft.target}` : "";
  const ran = Object.entries(steps).map(([id, { outcome, exitCode }]) => {
    return `- \`${id}\`: ${outcome}${typeof exitCode === "number" ? `, exit code ${exitCode}` : ""}`;
  });
  const problems = run.problems.map(({ step, message }) => (step ? `${step}: ${message}` : message));
  return [
    `ft ${ft.version} made this run on the ${ft.tier} tier${target}. Its status is **${run.status}**.`,
    ...(ran.length ? ["## Steps", ran.join("\n")] : []),
    ...(problems.length ? ["## Problems", asCodeBlock(problems.join("\n"))] : []),
  ];
}

/** ft records and does not judge, so every `pass` is null. */
export function renderReport(envelope: Envelope, assertions: DeclaredAssertion[], rawName: string): string {
  const { scenario, commit } = envelope.ft;
  const fence = {
    scenario,
    sha: commit,
    assertions: assertions.map(({ id, desc }) => ({ id, desc, pass: null, actual: null })),
    summary: `${envelope.run.status}; the evidence is in ${rawName}`,
  };
  const json = `\`\`\`json\n${JSON.stringify(fence, null, 2)}\n\`\`\`\n`;
  return [`# Report — ${scenario}`, ...narrative(envelope), "## Assertions", json].join("\n\n");
}
