import { isDeepStrictEqual } from "node:util";
import { SdkHttpError } from "@modelcontextprotocol/client";
import { messageOf } from "../../util/errors.ts";
import { isRecord, stringifyJson, tryParseJson } from "../../util/json.ts";
import { type StepEvidence, StepFailure, whenAborted } from "../process/failure.ts";
import { describeEnd, hasCrashed } from "../process/running-process.ts";
import { programFor } from "../scenario/command.ts";
import type { Scenario } from "../scenario/scenario.ts";
import type { StepContext } from "../scenario/step-kind.ts";
import { expandTyped } from "../scenario/variables.ts";
import { type Answer, Connection } from "./connection.ts";
import { type McpOptions, STATELESS_PROTOCOL } from "./options.ts";
import { httpLink, type Link, MAX_MESSAGE_BYTES, stdioLink } from "./transports.ts";

const MAX_PAGES = 1000;

/** A scenario's connections, by the ids of the steps that used them, the latest last. */
const createConnections = () => new Map<string, Connection>();

async function openLink({ command, url, ...options }: McpOptions, scenario: Scenario): Promise<Link | undefined> {
  const program = command && programFor({ ...options, command }, scenario.lookup);
  if (program) return stdioLink(await scenario.processes.start(program, "stdio server"));
  return url ? httpLink(scenario.expand(url), scenario.expand(options.headers)) : undefined;
}

function earlierConnection(name: string | undefined, connections: Map<string, Connection>): Connection {
  const connection = name === undefined ? [...connections.values()].at(-1) : connections.get(name);
  if (connection?.isOpen) return connection;
  if (connection)
    throw new StepFailure("crash", `the server had not accepted ${connection.firstMethod}, so nothing was sent`);
  const missing = name === undefined ? "no earlier mcp step" : `no earlier mcp step "${name}"`;
  throw new StepFailure("blocked", `${missing} has a connection. Give this step a command or a url.`);
}

/** Follows `nextCursor` and joins the pages' lists. An error on any page is the answer. */
async function requestPages(connection: Connection, method: string, params: Answer["result"]) {
  const merged: Record<string, unknown> = {};
  const cursors = new Set<unknown>();
  let size = 0;
  let first: Answer | undefined;
  for (let cursor: unknown; ; cursors.add(cursor)) {
    const answer = await connection.request(method, cursor === undefined ? params : { ...params, cursor });
    // An empty cursor is a valid one, but some servers write it for "no more" and answer it with the first page.
    if (cursor === "" && isDeepStrictEqual(answer, first)) return { result: merged, pages: cursors.size };
    first ??= answer;
    const pages = cursors.size + 1;
    cursor = answer.result?.nextCursor ?? undefined;
    if (!answer.result || (pages === 1 && cursor === undefined)) return { ...answer, pages };
    const { nextCursor: _, ...page } = answer.result;
    for (const [key, value] of Object.entries(page)) {
      const before = merged[key];
      merged[key] = Array.isArray(before) ? before.concat(value) : value;
    }
    if (cursor === undefined) return { result: merged, pages };
    size += stringifyJson(page).length;
    if (cursors.has(cursor) || pages >= MAX_PAGES || size > MAX_MESSAGE_BYTES) {
      throw new StepFailure("crash", `${method} had not ended after ${pages} pages`);
    }
  }
}

function request(connection: Connection, options: McpOptions, scenario: Scenario): Promise<StepEvidence> {
  const method = scenario.expand(options.method ?? "tools/call");
  const written = options.tool ? { name: options.tool, arguments: options.arguments ?? {} } : options.params;
  const params = expandTyped(written, scenario.lookup) as Answer["result"];
  const paged = method.endsWith("/list") && params?.cursor === undefined;
  return paged ? requestPages(connection, method, params) : connection.request(method, params);
}

/** The JSON-RPC error in the body of an HTTP refusal. */
function errorInBody({ message }: SdkHttpError): object | undefined {
  const body = tryParseJson(message.slice(message.indexOf("{")));
  return isRecord(body) && body.jsonrpc === "2.0" && isRecord(body.error) ? body.error : undefined;
}

/** An HTTP or JSON-RPC refusal is evidence. Any other error means that the server is gone. */
function asRefusal(
  error: unknown,
  { firstAnswer, firstMethod, isOpen }: Connection,
  hasRequest: boolean,
): StepEvidence {
  if (error instanceof StepFailure) throw error;
  if (error instanceof SdkHttpError) {
    return { error: { message: error.message, ...(isOpen && errorInBody(error)), httpStatus: error.status } };
  }
  if (firstAnswer?.error) {
    if (!hasRequest) return { error: firstAnswer.error };
    // Stored as `error`, it would pass for the refusal of a request that was never sent.
    const refusal = stringifyJson(firstAnswer.error);
    const hint = refusal.includes(`"${STATELESS_PROTOCOL}"`)
      ? `. Try \`protocol: ${STATELESS_PROTOCOL}\` in this step.`
      : "";
    throw new StepFailure("crash", `the server refused ${firstMethod}: ${refusal}${hint}`);
  }
  const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : "";
  throw new StepFailure("crash", `the connection failed: ${messageOf(error).replace(/\s*\n\s*/g, " ")}${cause}`);
}

/** A step that used a connection. */
interface Use extends Pick<StepContext, "id" | "allowed"> {
  evidence: StepEvidence;
  /** The step failed because the server had gone. */
  sawEnd?: boolean;
}

const createUses = () => new Map<Connection, Use[]>();

/** The step that connected gets the server's whole output, and the last one what was sent after its answer. */
function takeLateEvidence(connection: Connection, uses: Use[], scenario: Scenario): void {
  const [first, last] = [uses[0], uses.at(-1)] as [Use, Use];
  Object.assign(first.evidence, connection.link.evidence());
  last.evidence.notifications = [last.evidence.notifications ?? [], connection.takeNotifications()].flat();
  const ended = connection.link.server?.evidence();
  if (!ended || !hasCrashed(ended) || !connection.isOpen || uses.some(({ sawEnd }) => sawEnd)) return;
  const completed = uses.filter(({ evidence }) => evidence.outcome === "completed");
  const blamed = completed.findLast((use) => use.allowed === "crash" && [first, last].includes(use)) ?? completed[0];
  const problem = `the server of step ${first.id} ${describeEnd(ended)} after its last answer`;
  if (blamed) scenario.crashLater(blamed.evidence, problem, blamed.allowed);
}

export async function callServer(options: McpOptions, { id, scenario, signal, allowed }: StepContext) {
  const connections = scenario.shared(createConnections);
  const link = await openLink(options, scenario);
  const connection = link ? new Connection(link, options.protocol) : earlierConnection(options.connection, connections);
  connections.set(id, connection);
  const evidence: StepEvidence = {};
  const use: Use = { id, allowed, evidence };
  const uses = scenario.shared(createUses).get(connection) ?? [];
  scenario.shared(createUses).set(connection, uses);
  uses.push(use);
  const hasRequest = Boolean(options.method || options.tool);
  let awaited = connection.firstMethod;
  let gone = false;
  const ask = async () => {
    if (link) {
      // An HTTP server would wait for this connection to close, before it obeyed SIGTERM.
      scenario.beforeShutDown(() => connection.close());
      scenario.defer(() => takeLateEvidence(connection, uses, scenario));
      await connection.open();
      evidence.server = connection.firstAnswer?.result;
    }
    awaited = options.method ?? "tools/call";
    return hasRequest ? request(connection, options, scenario) : {};
  };
  const fail = (outcome: "crash" | "timeout", reason: string) =>
    Promise.reject(new StepFailure(outcome, `${reason} before it answered ${awaited}`));
  try {
    const answer = await Promise.race([
      ask().catch((error) => asRefusal(error, connection, hasRequest)),
      connection.link.broken.then((reason) => {
        gone = true;
        return fail("crash", reason);
      }),
      whenAborted(signal).then(() => fail("timeout", "the server ran out of time")),
    ]);
    return Object.assign(evidence, answer, { notifications: connection.takeNotifications() });
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    Object.assign(evidence, connection.link.evidence(), { notifications: connection.takeNotifications() });
    use.sawEnd = gone;
    const { outcome, message } = (!connection.firstAnswer && link?.server?.failureToStart()) || error;
    throw new StepFailure(outcome, message, evidence);
  }
}
