// The requests that take more than one message: a list with its pages, a tool call with its checks, the whole offer.
import { isDeepStrictEqual } from "node:util";
import { suggestion } from "../../core/formats/validate.ts";
import { isRecord, stringifyJson } from "../../util/json.ts";
import { listed, shorten } from "../../util/text.ts";
import { endsWithin } from "../process/failure.ts";
import { type Client, Unanswerable } from "./client.ts";
import type { Reply } from "./connection.ts";
import { argumentHeaders, whyInputMisfits, whyOutputMisfits, whyToolIsInvalid } from "./tool-rules.ts";
import type { Use } from "./use.ts";
import { type Fields, MAX_MESSAGE_BYTES } from "./wire.ts";

const MAX_PAGES = 1000;

/** How long a call waits for the list of tools that it is checked against. */
const LISTING_MS = 10_000;

export type Outcome = Reply & { pages?: number; offer?: Fields };

const recordsAt = (result: unknown, key: string): Fields[] =>
  isRecord(result) && Array.isArray(result[key]) ? result[key].filter(isRecord) : [];

function join(merged: Fields, { nextCursor: _, ...page }: Fields): void {
  for (const [key, value] of Object.entries(page)) {
    const before = merged[key];
    merged[key] = Array.isArray(before) ? before.concat(value) : value;
  }
}

/** Follows `nextCursor` and joins the pages' lists. An error on any page is the answer. */
async function requestPages(client: Client, use: Use, method: string, params?: Fields): Promise<Outcome> {
  const [result, plain]: [Fields, Fields] = [{}, {}];
  const cursors = new Set<unknown>();
  let size = 0;
  let first: Reply | undefined;
  for (let cursor: unknown; ; cursors.add(cursor)) {
    const reply = await client.request(use, method, cursor === undefined ? params : { ...params, cursor });
    const joined = { ...reply, answer: { result }, plain };
    // An empty cursor is a valid one, but some servers write it for "no more" and answer it with the first page.
    if (cursor === "" && isDeepStrictEqual(reply.answer, first?.answer)) return { ...joined, pages: cursors.size };
    first ??= reply;
    const pages = cursors.size + 1;
    const page = reply.answer.result;
    cursor = isRecord(page) ? (page.nextCursor ?? undefined) : undefined;
    if (!isRecord(page) || (pages === 1 && cursor === undefined)) return { ...reply, pages };
    join(result, page);
    join(plain, reply.plain as Fields);
    if (cursor === undefined) return { ...joined, pages };
    size += stringifyJson(page).length;
    if (cursors.has(cursor) || pages >= MAX_PAGES || size > MAX_MESSAGE_BYTES)
      throw new Unanswerable(`${method} had not ended after ${pages} pages`);
  }
}

const capabilitiesOf = ({ greeting }: Client) => (isRecord(greeting?.capabilities) ? greeting.capabilities : {});

/** A client's tools as they were last listed, or why they could not be. */
const listings = new WeakMap<Client, { changes: number; tools: Fields[] | string }>();

function checkTools(client: Client, use: Use, { plain }: Outcome): Fields[] {
  const tools = recordsAt(plain, "tools");
  const names = new Set<unknown>();
  for (const tool of tools) {
    if (names.has(tool.name)) use.breach("tool-list", `two tools are named ${tool.name}`);
    names.add(tool.name);
    const problem = whyToolIsInvalid(tool, client.connection.revision as string);
    if (problem) use.breach("tool-schema", problem);
  }
  return tools;
}

async function listTools(client: Client, use: Use, params?: Fields): Promise<Outcome> {
  const changes = client.toolChanges;
  const outcome = await requestPages(client, use, "tools/list", params);
  const tools = checkTools(client, use, outcome);
  const { error } = outcome.answer;
  listings.set(client, { changes, tools: error ? `it answered ${shorten(stringifyJson(error), 200)}` : tools });
  return outcome;
}

/** The tools on offer. Like any client, ft lists them before its first call, and again when they may have changed. */
async function knownTools(client: Client, use: Use, name: unknown): Promise<Fields[] | string> {
  const known = listings.get(client);
  const isUsable = typeof known?.tools === "string" || known?.tools.some((tool) => tool.name === name);
  if (known?.changes === client.toolChanges && isUsable) return known.tools;
  const giveUp = (tools: string) => void listings.set(client, { changes: client.toolChanges, tools });
  const listing = listTools(client, use).catch((error) =>
    error instanceof Unanswerable ? giveUp(error.message) : Promise.reject(error),
  );
  if (await endsWithin(listing, LISTING_MS)) await listing;
  else {
    for (const call of client.connection.openCalls())
      if (call.use === use) call.fail(new Unanswerable("it gave no answer in 10 s"));
    await listing;
  }
  return listings.get(client)?.tools ?? [];
}

function whyNotOffered(name: unknown, tools: Fields[]): string {
  const names = tools.map((tool) => String(tool.name));
  const guess = suggestion(String(name), names) || `It offers ${listed(names) || "none"}. `;
  return shorten(`the server offers no tool ${stringifyJson(name)}. ${guess}`.replace(/\.? $/, ""), 400);
}

async function callTool(client: Client, use: Use, params: Fields | undefined, onSend: () => void): Promise<Outcome> {
  const tools = capabilitiesOf(client).tools ? await knownTools(client, use, params?.name) : undefined;
  const named = Array.isArray(tools) ? tools.filter(({ name }) => name === params?.name) : [];
  if (!tools) use.breach("unknown-tool", "the server does not declare the tools capability, so it offers no tool");
  else if (Array.isArray(tools) && !named.length) use.breach("unknown-tool", whyNotOffered(params?.name, tools));
  const pending = client.request(use, "tools/call", params, named[0] && argumentHeaders(named[0], params?.arguments));
  onSend();
  const reply = await pending;
  const { error } = reply.answer;
  // What the transport refused never reached a tool, whatever its name.
  if (typeof tools === "string" && !(isRecord(error) && [401, 403].includes(error.httpStatus as number)))
    use.breach("tool-list", `the call could not be checked, since the server did not list its tools: ${tools}`);
  for (const tool of isRecord(reply.plain) && !params?.task ? named : []) {
    const problem = whyOutputMisfits(tool, reply.plain as Fields, client.connection.revision as string);
    if (problem) use.breach("structured-content", problem);
    const slip =
      !(reply.plain as Fields).isError &&
      whyInputMisfits(tool, params?.arguments, client.connection.revision as string);
    if (slip) use.breach("input-schema", slip);
  }
  return reply;
}

/** `onSend` is called as the step's own request goes out, after any that ft needed first. */
export async function request(
  client: Client,
  use: Use,
  method: string,
  params: Fields | undefined,
  onSend: () => void,
): Promise<Outcome> {
  if (method === "tools/call") return callTool(client, use, params, onSend);
  onSend();
  const isPaged = method.endsWith("/list") && params?.cursor === undefined;
  if (isPaged)
    return method === "tools/list" ? listTools(client, use, params) : requestPages(client, use, method, params);
  const reply = await client.request(use, method, params);
  if (method === "tools/list") checkTools(client, use, reply);
  return reply;
}

const LISTS = [
  { key: "tools", capability: "tools", method: "tools/list", list: "tools", by: "name" },
  { key: "prompts", capability: "prompts", method: "prompts/list", list: "prompts", by: "name" },
  { key: "resources", capability: "resources", method: "resources/list", list: "resources", by: "uri" },
  {
    key: "templates",
    capability: "resources",
    method: "resources/templates/list",
    list: "resourceTemplates",
    by: "uriTemplate",
  },
];

/** By name, so that order means nothing and a path says which one changed. */
function byKey(items: Fields[], key: string): Fields {
  const found = new Map<string, Fields>();
  for (const { [key]: own, ...item } of items) {
    let name = String(own);
    for (let count = 2; found.has(name); count++) name = `${own} (${count})`;
    found.set(name, item);
  }
  return Object.fromEntries(found);
}

/** All that the server says of itself and lists, but for its version number. */
export async function readOffer(client: Client, use: Use): Promise<Outcome> {
  const { serverInfo, _meta, instructions } = client.greeting ?? {};
  const info = serverInfo ?? (isRecord(_meta) ? _meta["io.modelcontextprotocol/serverInfo"] : undefined);
  const capabilities = capabilitiesOf(client);
  const offer: Fields = { name: isRecord(info) ? info.name : undefined, instructions, capabilities };
  for (const { key, capability, method, list, by } of LISTS.filter(({ capability }) => capabilities[capability])) {
    const outcome = await request(client, use, method, undefined, () => {});
    const { result, error } = outcome.answer;
    // Many servers have resources and no templates, or the reverse.
    const isAbsent = capability === "resources" && isRecord(error) && error.code === -32601;
    if (error && !isAbsent) return outcome;
    offer[key] = byKey(recordsAt(result, list), by);
  }
  return { answer: {}, offer };
}
