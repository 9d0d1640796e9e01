// A small program for the terminal driver to drive. A line that is not one of its commands goes to the model, whose
// text it prints. With words as arguments it sends them once and exits.

import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const print = (text) => process.stdout.write(text);

async function chat(content) {
  const body = JSON.stringify({
    model: "toy",
    max_tokens: 100,
    system: "You are ft-agent",
    messages: [{ role: "user", content }],
  });
  const response = await fetch(`${process.env.ANTHROPIC_BASE_URL}/v1/messages`, { method: "POST", body });
  const reply = await response.json();
  print(reply.content?.[0]?.text ?? "");
  // Long enough for the text alone to be seen, with no request open.
  await sleep(30);
  print("\nturn over\n");
}

function spin() {
  let frame = 0;
  return setInterval(() => print(`\r\x1b[33mworking ${frame++}\x1b[0m`), 5);
}

async function repl() {
  const input = createInterface({ input: process.stdin, output: process.stdout, prompt: "> " });
  const ask = (question) => new Promise((resolve) => input.question(question, resolve));
  const commands = {
    tty: () => print(`terminal: ${process.stdin.isTTY && process.stdout.isTTY}\n`),
    confirm: async () => print(`heard ${await ask("Sure? ")} and ${await ask("Really? ")}\n`),
    async spin() {
      const spinner = spin();
      await sleep(30);
      clearInterval(spinner);
      print(`\r\x1b[K\x1b[1mdone\x1b[0m ${"long ".repeat(100)}end\n`);
    },
    hang: () => new Promise(() => print("about to hang\n") && spin()),
    flood: () => print("line\n".repeat(20_000)),
    child: () => writeFileSync("child.pid", String(spawn("sleep", ["600"], { detached: true, stdio: "ignore" }).pid)),
    crash: () => process.exit(3),
    exit: () => process.exit(0),
  };
  const announce = (what) => () => print(`\ngot the ${what}\n> `);
  input.on("SIGINT", announce("key"));
  process.on("SIGINT", announce("signal"));
  input.on("line", async (line) => {
    await (commands[line] ?? chat)(line);
    input.prompt();
  });
  print("Welcome\n");
  input.prompt();
}

const words = process.argv.slice(2).filter((word) => !word.startsWith("--"));
await (words.length ? chat(words.join(" ")) : repl());
