// Opens a scenario's connections, and takes their last evidence when it ends.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { StepFailure } from "../process/failure.ts";
import { describeEnd, hasCrashed } from "../process/running-process.ts";
import { programFor } from "../scenario/command.ts";
import { ownIssuers } from "../scenario/issuers.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { expandTyped } from "../scenario/variables.ts";
import { Client } from "./client.ts";
import type { Connection } from "./connection.ts";
import type { OAuthSetting } from "./oauth-client.ts";
import type { McpOptions } from "./options.ts";
import { stdioTransport } from "./stdio.ts";
import { prepareToolRules } from "./tool-rules.ts";
import type { Use } from "./use.ts";
import { type Fields, type Transport, WireLog } from "./wire.ts";

/** A shorter value is no key, and would be found in honest text. */
const SHORTEST_HIDDEN = 8;

/** A client with the steps that have used it, the one that connected first. */
export interface Link {
  client: Client;
  uses: Use[];
  /** The rules that are waived for every step. */
  waived: string[];
}

/** The `wire` section of raw.json, and the clock of all its entries. */
function createWires(scenario: Scenario) {
  const byStep: Record<string, unknown[]> = {};
  scenario.record("wire", byStep);
  const began = performance.now();
  return { byStep, clock: () => Math.round(performance.now() - began) };
}

/** A variable that a step sends may be a key whatever it is called, so the record has its name. */
function hidingVariables({ job, processes }: Scenario): (text: string) => string {
  const values = job.config.env
    .map((name) => ({ name, value: processes.env[name] ?? "" }))
    .filter(({ value }) => value.length >= SHORTEST_HIDDEN)
    .flatMap(({ name, value }) => [value, JSON.stringify(value).slice(1, -1)].map((text) => ({ name, text })));
  return (whole) => values.reduce((rest, { name, text }) => rest.replaceAll(text, () => `\${env.${name}}`), whole);
}

export const rootsOf = (roots: NonNullable<McpOptions["roots"]>, { expand, workspace }: Scenario): Fields[] =>
  expand(roots).map((root) => {
    const { uri, ...rest } = typeof root === "string" ? { uri: root } : root;
    return { uri: /^[a-z][\w+.-]+:/i.test(uri) ? uri : pathToFileURL(resolve(workspace, uri)).href, ...rest };
  });

async function httpTransport(
  options: McpOptions,
  id: string,
  connection: Connection,
  scenario: Scenario,
): Promise<Transport> {
  const address = scenario.expand(options.url as string);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new StepFailure("blocked", `"${address}" is not an HTTP URL`);
  const [{ HttpClient }, { HttpWithSse, StreamableHttp }, { httpAgentOn }] = await Promise.all([
    import("./http-client.ts"),
    import("./http.ts"),
    import("../scenario/http-agent.ts"),
  ]);
  const dispatcher = httpAgentOn(scenario.network);
  const http = new HttpClient(
    connection,
    dispatcher,
    scenario.expand(options.headers),
    await authoriserFor(options, id, { server: url, wire: connection.wire, dispatcher }, scenario),
  );
  return new (options.transport === "sse" ? HttpWithSse : StreamableHttp)(url, http, connection);
}

async function authoriserFor(
  { oauth }: McpOptions,
  id: string,
  place: Pick<OAuthSetting, "server" | "wire" | "dispatcher">,
  scenario: Scenario,
) {
  if (!oauth) return undefined;
  const { claims, ...rest } = oauth === true ? { claims: undefined } : oauth;
  const options = { ...scenario.expand(rest), claims: expandTyped(claims, scenario.lookup) as Fields | undefined };
  const ending = new AbortController();
  scenario.defer(() => ending.abort());
  const ownClientAt = (issuer: string) => {
    const clientId = ("clientId" in options && options.clientId) || `ft-${id}`;
    return (
      scenario
        .shared(ownIssuers)
        .get(issuer.replace(/\/$/, ""))
        ?.set(clientId, options.claims ?? {}) && clientId
    );
  };
  const authoriser = (await import("./oauth-client.ts")).createAuthoriser(options, {
    ...place,
    signal: ending.signal,
    ownClientAt,
  });
  // Such a token is the very thing under test.
  if (options.claims || "scope" in options)
    scenario.defer(() => {
      if (!authoriser.wasAsked())
        scenario.report(`step ${id} has a scope or claims for its token, but the server never asked for one`);
    });
  return authoriser;
}

/** Starts or reaches the server. The handshake is still to come. */
export async function connect(options: McpOptions, opener: Use, waived: string[], scenario: Scenario): Promise<Link> {
  const { byStep, clock } = scenario.shared(createWires);
  const wire = new WireLog(clock, hidingVariables(scenario));
  const { command, protocol, capabilities = {} } = options;
  const reported = new Set<string>();
  const report = (problem: string) => {
    if (!reported.has(problem)) scenario.report(problem);
    reported.add(problem);
  };
  const client = new Client(wire, opener, { protocol, capabilities, report });
  const { connection } = client;
  client.roots = rootsOf(options.roots ?? [], scenario);
  connection.transport = command
    ? stdioTransport(
        await scenario.processes.start(programFor({ ...options, command }, scenario.lookup), "stdio server"),
        connection,
      )
    : await httpTransport(options, opener.id, connection, scenario);
  if (command) prepareToolRules();
  byStep[opener.id] = wire.entries;
  const link = { client, uses: [], waived };
  // An HTTP server would wait for this connection to close, before it obeyed SIGTERM.
  scenario.beforeShutDown(() => connection.transport.close());
  scenario.defer(() => takeLateEvidence(link, scenario));
  return link;
}

/** An answer that nothing asked for means that the server did not do what the scenario is about. */
export function reportUnusedAnswers(client: Client, use: Use, scenario: Scenario): void {
  if (!client.answering.delete(use)) return;
  for (const method of use.unasked())
    scenario.report(`step ${use.id} has an answer to ${method}, which the server did not send during it`);
}

/** The step that connected gets the server's whole output, and the last one what was sent after its answer. */
function takeLateEvidence({ client, uses }: Link, scenario: Scenario): void {
  const { connection } = client;
  const [first, last] = [uses[0], uses.at(-1)] as [Use, Use];
  Object.assign(first.evidence, connection.transport.evidence());
  client.handUnaskedTo(last);
  const completed = uses.filter(({ evidence }) => evidence.outcome === "completed");
  for (const use of completed) reportUnusedAnswers(client, use, scenario);
  const rooted = !client.rootsFetched && completed.find(({ givesRoots }) => givesRoots);
  if (rooted) scenario.report(`step ${rooted.id} has roots, which the server never asked for`);
  const ended = connection.transport.server?.evidence();
  const crash = ended && hasCrashed(ended) && `the server of step ${first.id} ${describeEnd(ended)}`;
  const problem = connection.wasCutOff ? connection.endedBecause : crash;
  if (!problem || !connection.isOpen || uses.some(({ sawEnd }) => sawEnd)) return;
  const blamed = completed.findLast((use) => use.allowed === "crash" && [first, last].includes(use)) ?? completed[0];
  if (blamed) scenario.crashLater(blamed.evidence, `${problem} after its last answer`, blamed.allowed);
}
