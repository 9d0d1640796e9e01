import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { placeAt, scratchFolder } from "./repos.js";

/** A repository with no commit and no remote, on the branch `trunk`. */
export function newProject(files = {}) {
  const folder = scratchFolder();
  const project = placeAt(join(folder, "my project"), join(folder, "home"));
  project.git("init", "--quiet", "--initial-branch=trunk");
  project.write(files);
  return project;
}

/** Every file's bytes and time of change, for showing that nothing was written. */
export const contentsOf = ({ root }) =>
  Object.fromEntries(
    globSync("**", { cwd: root, dot: true, ignore: [".git/**"] }).map((path) => [
      path,
      [readFileSync(join(root, path), "latin1"), lstatSync(join(root, path)).mtimeMs],
    ]),
  );

/** The source of an MCP server, on HTTP when it is given a port. It dies if one of its tools is called. */
export const serverSource = (tools, prelude = "") => `${prelude}
const answers = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "pantry", version: "1" } }),
  "tools/list": () => ({ tools: ${JSON.stringify(tools)} }),
  "tools/call": ({ name }) => (name === "ft_no_such_tool" ? { content: [], isError: true } : process.exit(9)),
  ping: () => ({}),
};
function reply(line) {
  const { id, method, params } = JSON.parse(line);
  const body = answers[method] ? { result: answers[method](params) } : { error: { code: -32601, message: "unknown" } };
  return id === undefined ? "" : JSON.stringify({ jsonrpc: "2.0", id, ...body });
}
if (process.env.PORT) {
  require("node:http").createServer(async (request, response) => {
    if (request.method !== "POST" || request.url !== "/mcp") return response.writeHead(405).end();
    const body = reply(await require("node:stream/consumers").text(request));
    response.writeHead(body ? 200 : 202, { "content-type": "application/json" }).end(body);
  }).listen(process.env.PORT, "127.0.0.1");
} else require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => console.log(reply(line)));
`;

export const tool = (name, ...required) => ({ name, inputSchema: { type: "object", required } });
