import { isDeepStrictEqual } from "node:util";
import type { Envelope } from "../../../core/formats/evidence.ts";
import { type NamedServer, STATELESS_REVISION } from "../../../core/formats/mcp-server.ts";
import { freeId } from "../../../core/formats/step-ids.ts";
import { keyVariables } from "../../../model/registry.ts";
import { hostEnvironment, readDotenv } from "../../../runner/process/environment.ts";
import type { Suite } from "../../../suite/locate.ts";
import { environmentFailed, invalid } from "../../../util/errors.ts";
import { isRecord, stringifyJson } from "../../../util/json.ts";
import { listed, shorten } from "../../../util/text.ts";
import { appendToConfig, draftConfig, extendConfig } from "../files/config-file.ts";
import type { Draft } from "../files/draft.ts";
import { knownSlugs, numberedSlug } from "../files/rows.ts";
import { addScenario, type StepEntry, toNode } from "../files/scenario-files.ts";
import { describeOffer, hasOffer, isSameOffer, offerSteps, unsteadyPlaces } from "./offer.ts";
import { planServer, type ServerPlan, type ServerRequest } from "./plan-server.ts";
import { describeProbes, findDefects } from "./probes.ts";
import { openCopy } from "./run-in-copy.ts";

const LINES_SHOWN = 12;

const refusalIn = ({ steps }: Envelope) => Object.values(steps).find(({ error }) => error)?.error;

/** What the set-up or the server printed. It has been redacted like any evidence. */
const outputOf = ({ setup, steps }: Envelope): string =>
  [setup, ...Object.values(steps)]
    .filter(isRecord)
    .flatMap(({ stdout, stderr, error }) => [stdout, stderr, error && stringifyJson(error)])
    .filter(Boolean)
    .join("\n");

function noAnswer(evidence: Envelope) {
  const refusal = refusalIn(evidence);
  const problem = refusal ? "it answered with an error" : evidence.run.problems[0]?.message;
  const lines = outputOf(evidence)
    .split("\n")
    .filter((line) => line.trim() && !/^\s+at /.test(line));
  const tail = lines.slice(-LINES_SHOWN).map((line) => `\n  | ${shorten(line, 200)}`);
  return environmentFailed(
    `nothing was written, since the server did not say what it offers: ${problem}${tail.join("")}`,
    refusal
      ? "If it wants a key, set that in a variable and add --header 'Authorization: Bearer $NAME'. For OAuth, see docs/mcp.md."
      : 'It runs in a copy without the files that git ignores, and sees only the variables named. Say how to build it with --setup "COMMAND", name a variable with --env NAME, or add --http if it serves HTTP.',
  );
}

/** The variables that a failed server may have lacked: those that it names, or else those of `.env`. */
async function suspects(evidence: Envelope, { context, root, name: suiteName }: Suite): Promise<string[]> {
  const host = hostEnvironment(context, root, suiteName);
  const named = (outputOf(evidence).match(/\b[A-Z][A-Z\d]*_[A-Z\d_]+\b/g) ?? []).filter((name) => host[name]);
  return named.length ? [...new Set(named)] : dotenvNames(root);
}

async function dotenvNames(root: string): Promise<string[]> {
  const keys = await keyVariables();
  return Object.entries(readDotenv(root)).flatMap(([name, value]) => (value && !keys.includes(name) ? [name] : []));
}

/** Another way to speak to a server that refused the first. */
function otherDialect(server: NamedServer, refusal: unknown): NamedServer | undefined {
  if (!isRecord(refusal) || server.protocol || server.transport) return undefined;
  if (stringifyJson(refusal).includes(STATELESS_REVISION) || refusal.code === -32601)
    return { ...server, protocol: STATELESS_REVISION };
  return [400, 404, 405].includes(refusal.httpStatus as number) ? { ...server, transport: "sse" } : undefined;
}

type Ask = (server: NamedServer, steps?: StepEntry[]) => Promise<Envelope>;

/** Tries the server as it was typed, then with what its failure shows it to need. */
async function reach(draft: Draft, typed: NamedServer, ask: Ask): Promise<{ server: NamedServer; listing: Envelope }> {
  let listing = await ask(typed);
  // A server often names only the first variable that it lacks.
  while (!hasOffer(listing) && !listing.setup && typed.command && !refusalIn(listing)) {
    const passed = draftConfig(draft).env;
    const more = (await suspects(listing, draft.suite)).filter((name) => !passed.includes(name));
    if (!more.length) break;
    draft.suite.context.notice(`It did not start. Trying again with ${listed(more)}.`);
    appendToConfig(draft, "env", more);
    listing = await ask(typed);
  }
  if (hasOffer(listing)) return { server: typed, listing };
  const server = otherDialect(typed, refusalIn(listing));
  const second = server && (await ask(server));
  if (server && second && hasOffer(second)) return { server, listing: second };
  throw noAnswer(listing);
}

/** Moves the server into each scenario's workspace, if it offers the same from there. Two runs show what varies. */
async function settle({ inWorkspace }: ServerPlan, { server, listing }: Awaited<ReturnType<typeof reach>>, ask: Ask) {
  const { cwd: _, ...rest } = server;
  const moved: NamedServer | undefined = inWorkspace && { ...rest, ...inWorkspace };
  const again = await ask(server);
  if (!hasOffer(again)) throw noAnswer(again);
  const ignore = unsteadyPlaces(listing, again);
  const fromWorkspace = moved && (await ask(moved));
  const isSame = fromWorkspace && hasOffer(fromWorkspace) && isSameOffer(listing, fromWorkspace, ignore);
  return isSame ? { server: moved, listing: fromWorkspace, ignore } : { server, listing, ignore };
}

const startOf = ({ command, url, http, env, headers }: NamedServer) => ({ command, url, http, env, headers });

/** `ft init --mcp`: names the server in ft.yaml, and writes scenarios that hold it to its offer and to the protocol. */
export async function addServer(draft: Draft, request: ServerRequest): Promise<void> {
  const { suite } = draft;
  const host = hostEnvironment(suite.context, suite.root, suite.name);
  const { servers } = draftConfig(draft);
  const plan = await planServer(suite, draftConfig(draft), request, host);
  const isPlanned = (known: NamedServer) =>
    [plan.server, { ...plan.server, ...plan.inWorkspace }].some((one) =>
      isDeepStrictEqual(startOf(one), startOf(known)),
    ) && [undefined, plan.server.cwd].includes(known.cwd);
  const [known] = Object.entries(servers).find(([, server]) => isPlanned(server)) ?? [];
  if (known) return void draft.notes.push(`ft.yaml has this server already, as "${known}", so no scenario was added.`);
  const unset = plan.env.filter((name) => !host[name]);
  if (unset.length) throw invalid(`${listed(unset)} has no value`, "Set it in the environment or in .env.");

  appendToConfig(draft, "setup", plan.setup);
  appendToConfig(draft, "env", [...plan.env, ...(plan.wantsDotenv ? await dotenvNames(suite.root) : [])]);
  suite.context.notice("Asking the server what it offers.");
  const name = freeId("server", new Set(Object.keys(servers)));
  const run = await openCopy(suite);
  const ask: Ask = (server, steps = offerSteps(name)) =>
    run({ ...draftConfig(draft), servers: { [name]: server } }, steps);
  const { server, listing, ignore } = await settle(plan, await reach(draft, plan.server, ask), ask);
  const probedServer = { name, options: server, listing };
  const probed = await ask(server, describeProbes(probedServer).steps);
  const [offer, probes] = [describeOffer(name, listing, ignore), describeProbes(probedServer, probed)];

  extendConfig(draft, (document) => document.setIn(["servers", name], toNode(document, server)));
  const slug = numberedSlug("server offer", knownSlugs(draft));
  addScenario(draft, slug, offer);
  addScenario(draft, numberedSlug("protocol probes", knownSlugs(draft)), probes);
  const review = `${slug} expects just that: read the snapshot in ${suite.layout.criteria(slug)}.`;
  draft.notes.push(`${offer.notes.join(" ")} ${review}`, ...plan.notes);
  if (server.cwd) draft.notes.push(`It starts in ${server.cwd}, so the scenarios share any file that it keeps there.`);
  const defects = findDefects(probes, probed, listing);
  if (defects.length)
    draft.notes.push("The server falls short of the protocol today:", ...defects.map((one) => `  ${one}`));
  const withheld = (await dotenvNames(suite.root)).filter((name) => !draftConfig(draft).env.includes(name));
  if (withheld.length) {
    draft.notes.push(
      `It started without ${listed(withheld)} of .env. List under \`env:\` in ft.yaml those that it needs.`,
    );
  }
}
