import { fileURLToPath } from "node:url";
import { runSteps } from "./run-job.js";

/** All that ft knows of toy-agent.js. */
export const TOY_TARGET = {
  command: [process.execPath, fileURLToPath(new URL("toy-agent.js", import.meta.url))],
  version: { args: ["--version"], tested: "1.4.2" },
  startTimeout: "2m",
  screen: {
    resume: ["--resume"],
    ready: "^»",
    busy: ["esc stops", { title: "working" }],
    asking: "❯ 1\\. Yes",
    keys: { approve: "enter", deny: ["down", "enter"], interrupt: "escape" },
  },
  headless: { args: ["--print"], resume: ["--resume"] },
  tools: { write: { tool: "save", input: { file: "{{ path }}", text: "{{ content }}" } } },
};

/** Runs steps on the toy agent, and gives raw.json. `replies` are the script's main replies, in order. */
export function driveToy(driver, steps, { replies = [], target, ...options } = {}) {
  return runSteps(steps, {
    config: { targets: { toy: { ...TOY_TARGET, version: {}, ...target } } },
    settings: { target: "toy", backend: "anthropic", tier: "scripted", driver },
    files: { "suite/scenarios/01-a/script.yaml": JSON.stringify({ replies: { main: replies } }) },
    ...options,
  });
}

/** A reply that writes a file through the neutral tool. Its result has the id `wrote`. */
export const writeReply = (path, content = "some words") => ({
  calls: [{ id: "wrote", use: "write", input: { path, content } }],
});

export const problemsOf = ({ run }) => run.problems.map(({ message }) => message);
