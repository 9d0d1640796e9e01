import { runJob } from "../../src/runner/run-job.ts";
import { createJob, rawOf } from "./run-job.js";

const STEPS = [
  { write: { "note.txt": "The word is ${tokens.word}." } },
  { id: "ask", agent: { args: ["Read ${workspace}/note.txt and repeat its last word."], until: "exit" } },
];

/** Runs a scenario in which the one-tool agent is asked to read a token from a file. `env` is the agent's. */
export async function runReading({ env: given, live, files, record, ...options }) {
  const env = { AGENT_BACKEND: options.backend ?? "anthropic", ...given };
  const target = { command: ["node", "${ft}/tests/support/one-tool-agent.js"], env, startTimeout: "2m" };
  const job = createJob({ read: STEPS }, { config: { targets: { tiny: target }, live }, files, ...options });
  const [artifacts] = await runJob({ ...job, recordTo: record ? job.suite : undefined }, () => {});
  return { raw: rawOf(artifacts), artifacts, recordingPath: `${job.suite}/scenarios/read/replay.yaml` };
}

export const withRecording = (text) => ({ "suite/scenarios/read/replay.yaml": text });
