// A small agent with a full screen and a headless mode. Its input box stands at all times, as in the real ones, so
// the screen alone seldom tells that it has finished.
//
//   --pause-at=enter|tool   stops there, with no sign of work, until the workspace has a file named `go`
//   --forgetful             saves only on SIGTERM, and puts an interrupted message back in the input box
//   --slow-dialog           leaves an answered dialog on the screen until the workspace has a file named `go`
//   --no-sign               never shows that it works
//   --first-run=known|odd   opens with a dialog
//   --print [--resume] [MESSAGE]   answers one message, from stdin if none is given

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

const [on, value] = [{ type: "boolean" }, { type: "string" }];
const options = {
  "pause-at": value,
  "first-run": value,
  "no-sign": on,
  forgetful: on,
  "slow-dialog": on,
  print: on,
  resume: on,
  version: on,
};
const TOOLS = [
  {
    name: "save",
    description: "Writes a file.",
    input_schema: { type: "object", properties: { file: {}, text: {} }, required: ["file", "text"] },
  },
];
const SAVED = join(process.env.HOME, "conversation.json");
const ROWS = 20;

function readArguments() {
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    console.error(`toy 1.4.2\nerror: ${error.message.split(".")[0]}\nUsage: toy [flags]`);
    process.exit(2);
  }
}

const { values: flags, positionals } = readArguments();
const messages = flags.resume ? JSON.parse(readFileSync(SAVED, "utf8")) : [];
const save = () => writeFileSync(SAVED, JSON.stringify(messages));

async function pauseAt(place) {
  while (flags["pause-at"] === place && !existsSync("go")) await sleep(10);
}

async function converse(content, { show, mayWrite, signal }) {
  for (let next = content; next.length; ) {
    messages.push({ role: "user", content: next });
    const body = JSON.stringify({ model: "toy", max_tokens: 100, tools: TOOLS, messages });
    const response = await fetch(`${process.env.ANTHROPIC_BASE_URL}/v1/messages`, { method: "POST", body, signal });
    const reply = await response.json();
    if (!response.ok) throw new Error(`status ${response.status}`);
    messages.push({ role: "assistant", content: reply.content });
    if (!flags.forgetful) save();
    next = [];
    for (const { type, text, id, name, input } of reply.content) {
      if (type === "text") show(`● ${text}`);
      if (type !== "tool_use") continue;
      await pauseAt("tool");
      const fits = name === "save" && typeof input.file === "string" && typeof input.text === "string";
      const allowed = fits && (await mayWrite());
      if (allowed) writeFileSync(input.file, input.text);
      const result = allowed ? "Stored" : fits ? "Refused" : "Misfit";
      show(`  └ ${result}`);
      next.push({ type: "tool_result", tool_use_id: id, content: result });
    }
  }
}

async function answerOnce() {
  process.on("SIGINT", () => process.exit(130));
  const message = positionals[0] ?? (await readAll(process.stdin));
  await converse(message, { show: console.log, mayWrite: () => true }).catch((error) => {
    console.error(`Gave up: ${error.message}`);
    process.exitCode = 3;
  });
}

function openScreen() {
  const lines = [];
  const ui = { draft: "", mode: "careful", dialog: undefined, work: undefined };

  function draw() {
    if (ui.frozen) return;
    const works = ui.work && !flags["no-sign"];
    const foot = ui.dialog?.lines ?? [works ? "Pondering (esc stops)" : "", `» ${ui.draft}`, `mode: ${ui.mode}`];
    const rows = ["Toy agent", ...lines.slice(-ROWS), ...foot];
    const cursor = ui.dialog ? "" : `\x1b[${rows.length - 1};${ui.draft.length + 3}H`;
    process.stdout.write(`\x1b]0;toy: ${works ? "working" : "resting"}\x07\x1b[H\x1b[2J${rows.join("\r\n")}${cursor}`);
  }

  /** Only a notice fades meanwhile. */
  async function freeze() {
    ui.frozen = true;
    process.stdout.write("\x1b[H\x1b[2K");
    while (!existsSync("go")) await sleep(10);
    ui.frozen = false;
    draw();
  }

  function show(text) {
    lines.push(...text.split("\n"));
    draw();
  }

  function ask(...dialog) {
    return new Promise((answer) => {
      ui.dialog = { lines: dialog, answer, choice: 0 };
      draw();
    });
  }

  const mayWrite = () => ui.mode === "bold" || ask("May I store it?", "❯ 1. Yes", "  2. No");

  async function submit(message) {
    await pauseAt("enter");
    ui.draft = "";
    show(`you: ${message}`);
    if (message === "/count") for (let count = 1; count <= 2 * ROWS; count++) show(`counted ${count} sheep`);
    if (message.startsWith("/")) return;
    ui.work = new AbortController();
    draw();
    const { signal } = ui.work;
    const ending = await converse(message, { show, mayWrite, signal }).then(
      () => "Turn over",
      (error) => (signal.aborted ? "Stopped short" : `Gave up: ${error.message}`),
    );
    ui.work = undefined;
    if (flags.forgetful && signal.aborted) ui.draft = message;
    show(ending);
  }

  function onKeys(keys) {
    const { dialog } = ui;
    if (dialog && keys === "\x1b[B") dialog.choice++;
    else if (dialog && keys === "\r") {
      ui.dialog = undefined;
      if (flags["slow-dialog"]) void freeze();
      dialog.answer(dialog.choice === 0);
    } else if (keys === "\x1b") ui.work?.abort();
    else if (keys === "\x1b[Z") ui.mode = ui.mode === "bold" ? "careful" : "bold";
    else if (keys === "\x15") ui.draft = "";
    else if (keys === "\r") void submit(ui.draft);
    // An Enter that comes in one read with other keys is part of a paste.
    else ui.draft += keys.replaceAll("\r", " ");
    draw();
  }

  process.on("SIGTERM", () => {
    save();
    show("Farewell");
    process.exit(143);
  });
  process.stdout.write("\x1b[?1049h");
  process.stdin.setRawMode(true).setEncoding("utf8").on("data", onKeys);
  if (flags["first-run"] === "known") void ask("Do you trust this folder?", "❯ 1. Yes", "  2. No");
  else if (flags["first-run"]) void ask("Which colours do you like?", "❯ 1. Dark", "  2. Light");
  else draw();
}

if (flags.version) console.log("toy 1.4.2");
else if (flags.print) await answerOnce();
else openScreen();
