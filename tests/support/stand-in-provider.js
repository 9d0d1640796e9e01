import { onTestFinished } from "vitest";
import { startModelServer } from "../../src/model/server.ts";
import { Timeline } from "../../src/model/traffic/timeline.ts";

const usage = { input: 30, output: 7, cacheRead: 5 };

/** Reads the path that the prompt names, then repeats what the tool gave. */
export function readAndRepeat({ messages }) {
  const result = messages.findLast(({ role }) => role === "tool");
  if (result) return { text: `It says: ${result.text}`, calls: [], usage };
  const [path] = /\/\S+note\.txt/.exec(messages.map(({ text }) => text).join("\n"));
  return { thinking: "I need the file.", calls: [{ id: "call_1", tool: "read_file", input: { path } }], usage };
}

/** A loopback server in a provider's place. */
export async function startProvider(answer = readAndRepeat) {
  const responder = { respond: ({ request }) => answer(request) };
  const server = await startModelServer({
    responder,
    timeline: new Timeline(),
    kinds: () => ({}),
    keepBodies: true,
    report() {},
    block() {},
  });
  onTestFinished(server.close);
  return server;
}
