import { fileURLToPath } from "node:url";
import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { serveScript } from "./model-server.js";
import { MARKERS, makeProject } from "./stub-agent.js";

const BIN = fileURLToPath(new URL("../../bin/ft-agent.js", import.meta.url));

function openTerminal(args, options) {
  const size = { cols: 200, rows: 500 };
  const terminal = new xterm.Terminal({ ...size, allowProposedApi: true });
  const pty = spawn(process.execPath, [BIN, ...args], { ...options, ...size, name: "xterm-256color" });
  pty.onData((data) => terminal.write(data));
  let running = true;
  const exited = new Promise((resolve) => pty.onExit(({ exitCode }) => resolve(exitCode))).finally(() => {
    running = false;
  });
  onTestFinished(() => running && pty.kill("SIGKILL"));
  function screen() {
    const { active } = terminal.buffer;
    const rows = Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true));
    return rows.join("\n").trimEnd();
  }
  const shows = (pattern) => expect.poll(screen, { timeout: 60_000, interval: 10 }).toMatch(pattern);
  return { exited, screen, shows, type: (keys) => pty.write(keys), kill: (signal) => pty.kill(signal) };
}

/** The built ft-agent in a throwaway project, against a scripted model on loopback. */
export async function scriptedAgent({ backend = "anthropic", files, ...replies } = {}) {
  const project = makeProject(files);
  const model = await serveScript(JSON.stringify({ kinds: MARKERS, replies }));
  const prefix = backend.toUpperCase();
  const env = {
    PATH: process.env.PATH,
    HOME: project.paths.home,
    [`${prefix}_API_KEY`]: "none",
    [`${prefix}_BASE_URL`]: backend === "openai" ? `${model.url}/v1` : model.url,
  };
  const { cwd } = project.paths;
  return {
    ...project,
    model,
    requests: () => model.exchanges.map((exchange) => exchange.request),
    run: (args, { input = "", ...extra } = {}) =>
      execa(process.execPath, [BIN, ...args], {
        cwd,
        env: { ...env, ...extra },
        extendEnv: false,
        input,
        reject: false,
      }),
    onTerminal: (...args) => openTerminal(args, { cwd, env }),
  };
}
