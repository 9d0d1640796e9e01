// A stdio MCP server that answers every call, and then does what the tool's name says.
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";

const say = (message) => writeSync(1, `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const stay = () => setInterval(() => {}, 1000);

const afterwards = {
  nothing() {},
  throws() {
    throw new Error("flush failed");
  },
  failsOnEnd: () => process.stdin.on("end", () => process.exit(3)),
  notifiesOnEnd: () => process.stdin.on("end", () => say({ method: "notifications/message", params: { late: true } })),
  answersTwice: (id) => say({ id, result: { again: true } }),
  stopsMidLine: () => writeSync(1, '{"jsonrpc":"2.0","method":"notif'),
  ignoresEnd: stay,
  ignoresSigterm() {
    stay();
    process.on("SIGTERM", () => {});
  },
};

createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const serverInfo = { name: "dying", version: "1" };
  const opening = { protocolVersion: params.protocolVersion, capabilities: {}, serverInfo };
  say({ id, result: method === "initialize" ? opening : { saved: true } });
  afterwards[params.name]?.(id);
});
