// What one `mcp` step does, from choosing its connection to writing its evidence.
import { isDeepStrictEqual } from "node:util";
import { STATELESS_REVISION } from "../../core/formats/mcp-server.ts";
import { isRecord, stringifyJson, tryParseJson, valueAt } from "../../util/json.ts";
import { type StepEvidence, StepFailure, whenAborted } from "../process/failure.ts";
import type { Scenario } from "../scenario/scenario.ts";
import type { StepContext } from "../scenario/step-kind.ts";
import { expandTyped } from "../scenario/variables.ts";
import { Cancelled, type Client, Unanswerable } from "./client.ts";
import { connect, type Link, reportUnusedAnswers, rootsOf } from "./connect.ts";
import type { Reply } from "./connection.ts";
import { hasAction, type McpOptions } from "./options.ts";
import { type Outcome, readOffer, request } from "./requests.ts";
import { Use } from "./use.ts";
import type { Fields } from "./wire.ts";

/** A scenario's links by the ids of the steps that used them, and the calls that go on in the background. */
const createState = () => ({
  links: new Map<string, Link>(),
  latest: undefined as Link | undefined,
  background: new Map<string, { use: Use; method: string; done: Promise<void> }>(),
});

function earlierLink(name: string | undefined, scenario: Scenario): Link {
  const { links, latest } = scenario.shared(createState);
  const link = name === undefined ? latest : links.get(name);
  if (link?.client.connection.isOpen) return link;
  if (link) {
    const { error } = link.uses[0]?.evidence ?? {};
    const refusal = error ? ` (${stringifyJson(error)})${hintFor(error)}` : "";
    throw new StepFailure(
      "crash",
      `the server had not accepted ${link.client.firstMethod}, so nothing was sent${refusal}`,
    );
  }
  const missing = name === undefined ? "no earlier mcp step" : `no earlier mcp step "${name}"`;
  throw new StepFailure(
    "blocked",
    `${missing} has a connection. Give this step a command or a url, or name a server in ft.yaml.`,
  );
}

function hintFor(error: unknown): string {
  if (stringifyJson(error).includes(`"${STATELESS_REVISION}`)) return `. Try \`protocol: ${STATELESS_REVISION}\`.`;
  const mayBeOld = isRecord(error) && [404, 405].includes(error.httpStatus as number);
  return mayBeOld ? ". Check the URL's path; a server of the older kind needs `transport: sse`." : "";
}

/** The JSON in a result's text. Of several blocks none is `json`, since a check on one would pass over the others. */
function jsonIn(result: unknown): StepEvidence {
  const blocks = isRecord(result) ? (result.content ?? result.contents) : undefined;
  const texts = (Array.isArray(blocks) ? blocks : []).flatMap((block) =>
    typeof block?.text === "string" ? [block.text as string] : [],
  );
  const values = texts.map(tryParseJson);
  const meant = texts.flatMap((text, at) => (values[at] !== undefined || /^\s*[[{]/.test(text) ? [values[at]] : []));
  if (meant.every((value) => value === undefined)) return {};
  return meant.length === 1
    ? { json: meant[0] }
    : { jsonBlocks: texts.map((text, at) => (values[at] === undefined ? text : values[at])) };
}

function keep({ evidence }: Use, { answer, http, pages, offer }: Outcome): void {
  // The challenges of the handshake belong to the step too.
  const challenges = [evidence.http, http].flatMap((one) => (isRecord(one) && one.challenges) || []);
  const head = http && { http: { ...http, ...(challenges.length > 0 && { challenges }) } };
  Object.assign(evidence, answer, jsonIn(answer.result), head, pages && { pages }, offer && { offer });
}

const outOfTime = () => new StepFailure("timeout", "the server ran out of time");

/** One step on its way. `awaited` ends the sentence that tells of a failure. */
class Step {
  awaited: string;
  private readonly client: Client;

  constructor(
    private readonly options: McpOptions,
    private readonly use: Use,
    { client }: Link,
    private readonly context: StepContext,
  ) {
    this.client = client;
    this.awaited = `it answered ${client.firstMethod}`;
  }

  async run(connects: boolean): Promise<void> {
    const { options, use, client } = this;
    const { scenario, signal } = this.context;
    if (connects && !this.takeHandshake(await client.open(use))) return;
    if (options.roots) await this.setRoots(rootsOf(options.roots, scenario), connects);
    await this.act();
    if (options.waitFor) {
      const method = scenario.expand(options.waitFor);
      this.awaited = `it sent ${method}`;
      const isOwnProgress = method === "notifications/progress" && Boolean(options.tool ?? options.method);
      const token = valueAt(options.params, ["_meta", "progressToken"]) ?? use.id;
      const notification = await client.waitFor(method, isOwnProgress ? token : undefined, signal);
      if (!notification) throw outOfTime();
      use.evidence.notification = notification;
    }
    if (hasAction(options) && !options.background && !signal.aborted) reportUnusedAnswers(client, use, scenario);
  }

  /** False if the server refused it. */
  private takeHandshake(reply: Reply): boolean {
    const { error } = reply.answer;
    // Stored as `error`, a JSON-RPC refusal would pass for that of a request that was never sent.
    if (error && hasAction(this.options) && !(isRecord(error) && reply.http && error.httpStatus === reply.http.status))
      throw new Unanswerable(`the server refused ${this.client.firstMethod}: ${stringifyJson(error)}${hintFor(error)}`);
    keep(this.use, reply);
    return !error;
  }

  private async setRoots(roots: Fields[], connects: boolean): Promise<void> {
    const { client, use, options } = this;
    use.givesRoots = roots.length > 0 && (hasAction(options) || !connects);
    if (connects) return roots.length ? client.letRootsArrive(use, 0) : undefined;
    if (isDeepStrictEqual(roots, client.roots)) return;
    const { rootsFetched } = client;
    client.roots = roots;
    client.forgetUnclaimed();
    if (!client.isStateless) keep(use, await client.notify(use, "notifications/roots/list_changed", undefined));
    await client.letRootsArrive(use, rootsFetched);
  }

  private async act(): Promise<void> {
    const { options, use, client } = this;
    const { scenario } = this.context;
    const earlier = options.await ?? options.cancel;
    if (earlier) return this.endBackground(earlier);
    if (!hasAction(options)) return;
    if (options.offer) {
      this.awaited = "it had listed its offer";
      return keep(use, await readOffer(client, use));
    }
    const method = scenario.expand(options.notify ?? options.method ?? "tools/call");
    const written = options.tool ? { name: options.tool, arguments: options.arguments ?? {} } : options.params;
    const given = expandTyped(written, scenario.lookup) as Fields | undefined;
    if (options.notify || method.startsWith("notifications/")) {
      this.awaited = `it took ${method}`;
      client.forgetUnclaimed();
      return keep(use, await client.notify(use, method, given));
    }
    this.awaited = `it answered ${method}`;
    const params = options.progress
      ? { ...given, _meta: { progressToken: use.id, ...(given?._meta as object) } }
      : given;
    const { clock } = client.connection.wire;
    let onSent = () => {};
    const sent = new Promise<void>((resolve) => {
      onSent = resolve;
    });
    const done = request(client, use, method, params, () => {
      client.forgetUnclaimed();
      use.evidence.sentMs = clock();
      onSent();
    }).then((outcome) => {
      use.evidence.answeredMs = clock();
      keep(use, outcome);
    });
    if (!options.background) return done;
    scenario.shared(createState).background.set(use.id, { use, method, done });
    await Promise.race([sent, done]);
  }

  private async endBackground(id: string): Promise<void> {
    const { options, use, client } = this;
    const { scenario } = this.context;
    const call = scenario.shared(createState).background.get(id);
    if (!call) throw new StepFailure("crash", `step ${id} sent no request`);
    this.awaited = `it answered the ${call.method} of step ${id}`;
    if (options.cancel) {
      client.forgetUnclaimed();
      const reply = await client.cancel(call.use, use);
      if (!reply) throw new Unanswerable(`there was nothing to cancel, since the call of step ${id} was over already`);
      call.use.evidence.cancelled = use.evidence.cancelled = true;
      keep(use, reply);
    }
    await call.done.catch((error) => (error instanceof Cancelled ? undefined : Promise.reject(error)));
    client.inBackground.delete(call.use);
    reportUnusedAnswers(client, call.use, scenario);
  }
}

function explain(error: StepFailure, step: Step, { connection }: Client, strayBefore: unknown): StepFailure {
  if (error instanceof Unanswerable || error.outcome === "blocked") return error;
  const { lastStray } = connection;
  const stray =
    lastStray && lastStray !== strayBefore
      ? `. It sent an answer that does not bear the request's id: ${lastStray}`
      : "";
  return new StepFailure(error.outcome, `${error.message} before ${step.awaited}${stray}`);
}

export async function callServer(options: McpOptions, context: StepContext) {
  const { id, scenario, signal, allowed } = context;
  const connects = Boolean(options.command || options.url);
  const earlier = connects ? undefined : earlierLink(options.connection ?? options.await ?? options.cancel, scenario);
  const own = options.waive ?? [];
  const { elicitation, sampling } = options;
  const script = expandTyped({ elicitation }, scenario.lookup) as Pick<McpOptions, "elicitation">;
  const use = new Use(id, allowed, new Set([...own, ...(earlier?.waived ?? options.waivedByServer ?? [])]), {
    ...script,
    sampling: scenario.expand(sampling),
  });
  // A waiver for one call must not excuse a later one.
  const lasting = [...(options.waivedByServer ?? []), ...(hasAction(options) ? [] : own)];
  const link = earlier ?? (await connect(options, use, lasting, scenario));
  const { client } = link;
  const { connection } = client;
  const state = scenario.shared(createState);
  state.links.set(id, link);
  state.latest = link;
  link.uses.push(use);
  client.answering.add(use);
  connection.current = use;
  connection.wire.step = id;

  const step = new Step(options, use, link, context);
  const strayBefore = connection.lastStray;
  try {
    await Promise.race([step.run(connects), whenAborted(signal)]);
    if (signal.aborted) throw outOfTime();
    return use.evidence;
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    client.answering.delete(use);
    // An answer that comes after this is late, and no part of the step's result.
    const owners = [use, state.background.get(options.await ?? "")?.use];
    for (const call of connection.openCalls()) if (owners.includes(call.use)) call.fail(error);
    Object.assign(use.evidence, connection.transport.evidence());
    use.sawEnd = Boolean(connection.endedBecause);
    const notStarted = connects && !client.greeting && connection.transport.server?.failureToStart();
    const { outcome, message } = notStarted || explain(error, step, client, strayBefore);
    throw new StepFailure(outcome, message, use.evidence);
  } finally {
    client.handUnaskedTo(use);
    if (options.background) client.inBackground.add(use);
  }
}
