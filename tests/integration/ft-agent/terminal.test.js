import { expect, test } from "vitest";
import { scriptedAgent } from "../../support/agent-process.js";

const [CTRL_C, CTRL_D, UP] = ["\x03", "\x04", "\x1b[A"];
const idleAfter = (text) => new RegExp(`${text}\\n+Tokens: .*\\n─{50}\\n\\n>$`);
const lastPrompts = (agent) => agent.requests().map(({ messages }) => messages.at(-1).text);

async function start(script, ...args) {
  const agent = await scriptedAgent(script);
  const terminal = agent.onTerminal(...args);
  await terminal.shows(/\n>$/);
  return { agent, terminal };
}

test("a pasted block is one message, marked or not, and Ctrl+D exits", async () => {
  const { agent, terminal } = await start({ main: [{ text: "first" }, { text: "second" }, { text: "third" }] });
  terminal.type("\x1b[200~one\r\ttwo\rexit\r\x1b[201~");
  await terminal.shows(/exit␤$/);
  terminal.type("typed\r");
  await terminal.shows(idleAfter("first"));
  terminal.type("three\rfour\r");
  await terminal.shows(idleAfter("second"));
  terminal.type(`${UP}\r`);
  await terminal.shows(idleAfter("third"));
  terminal.type(CTRL_D);
  expect(await terminal.exited).toBe(0);
  expect(lastPrompts(agent)).toEqual(["one\n\ttwo\nexit\ntyped", "three\nfour", "three\nfour"]);
});

test("a long paste is shown as a label and sent whole", async () => {
  const { agent, terminal } = await start({ main: [{ text: "read" }] });
  terminal.type(`\x1b[200~${"a line of the log\r".repeat(5000)}\x1b[201~why?\r`);
  await terminal.shows(idleAfter("> \\[Paste 1: 90000 characters\\]why\\?\\nread"));
  expect(lastPrompts(agent)).toEqual([`${"a line of the log\n".repeat(5000)}why?`]);
});

test("Ctrl+C stops a turn, then a loop, then a half-typed line, and twice exits", async () => {
  const hold = { until: "step never", at: "end", atMost: "120s" };
  const { agent, terminal } = await start({ main: [{ text: "partial", hold }, { text: "ticked" }] });
  terminal.type("slow\r");
  await terminal.shows(/partial$/);
  terminal.type(CTRL_C);
  await terminal.shows(/partial\n\(interrupted\)\n\n>$/);
  terminal.type("/loop 1h watch\r");
  await terminal.shows(/ticked\n+Tokens/);
  terminal.type(CTRL_C);
  await terminal.shows(/Loop stopped\.\n\(interrupted\)\n\n>$/);
  terminal.type("never sent");
  await terminal.shows(/never sent$/);
  terminal.type(CTRL_C);
  await terminal.shows(/again to exit\.\n\n>$/);
  terminal.type(CTRL_C);
  expect(await terminal.exited).toBe(0);
  expect(lastPrompts(agent)).toEqual(["slow", "watch"]);
  expect(agent.model.problems).toEqual([]);
});

test("typing ahead answers no question and is not lost, and Ctrl+C at a question refuses", async () => {
  const touch = (name) => ({ calls: [{ tool: "run_shell", input: { command: `touch ${name}` } }] });
  const { agent, terminal } = await start({ main: [touch("a"), touch("b"), { text: "later" }, touch("c")] });
  terminal.type("go\r\x1b[200~\x1b[201~y\r");
  await terminal.shows(/touch a\nAllow\? \(y\/n\):$/);
  terminal.type("n\r");
  await terminal.shows(/touch b\nAllow\? \(y\/n\):$/);
  terminal.type("y\r");
  await terminal.shows(/touch c\nAllow\? \(y\/n\):$/);
  terminal.type(CTRL_C);
  await terminal.shows(/\(interrupted\)\n\n>$/);
  expect(["a", "b", "c"].filter(agent.has)).toEqual(["b"]);
  expect(lastPrompts(agent).at(-1)).toBe("y");
});

test("an API error returns to a clean prompt, and SIGTERM ends the process", async () => {
  const { terminal } = await start({ main: [{ error: { status: 401 } }] });
  terminal.type("hi\r");
  await terminal.shows(/> hi\nError: .*401.*\nCheck ANTHROPIC_API_KEY\.\n\n>$/);
  terminal.kill("SIGTERM");
  expect(await terminal.exited).toBe(143);
});
