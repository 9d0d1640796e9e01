import { isDeepStrictEqual } from "node:util";
import type { Envelope } from "../../../core/formats/evidence.ts";
import { keyVariables } from "../../../model/registry.ts";
import { hostEnvironment, readDotenv } from "../../../runner/process/environment.ts";
import type { Suite } from "../../../suite/locate.ts";
import { environmentFailed, invalid } from "../../../util/errors.ts";
import { isRecord, stringifyJson } from "../../../util/json.ts";
import { listed, shorten } from "../../../util/text.ts";
import { appendToConfig, draftConfig } from "../files/config-file.ts";
import type { Draft } from "../files/draft.ts";
import { knownSlugs, numberedSlug } from "../files/rows.ts";
import { addScenario } from "../files/scenario-files.ts";
import { knownConnections } from "./known-connections.ts";
import { describeOffer, FIRST_STEP, listingSteps } from "./offer.ts";
import { planServer, type ServerRequest } from "./plan-server.ts";
import { openProbe } from "./probe.ts";

const LINES_SHOWN = 12;

const answered = ({ steps }: Envelope) =>
  steps[FIRST_STEP]?.outcome === "completed" && Boolean(steps[FIRST_STEP].server);

/** What the set-up or the server printed. It has been redacted like any evidence. */
const outputOf = ({ setup, steps }: Envelope): string =>
  [setup, ...Object.values(steps)]
    .filter(isRecord)
    .flatMap(({ stdout, stderr, error }) => [stdout, stderr, error && stringifyJson(error)])
    .filter(Boolean)
    .join("\n");

function noAnswer(evidence: Envelope) {
  const refusal = evidence.steps[FIRST_STEP]?.error;
  const problem = refusal ? "it refused the connection" : evidence.run.problems[0]?.message;
  const lines = outputOf(evidence)
    .split("\n")
    .filter((line) => line.trim() && !/^\s+at /.test(line));
  const tail = lines.slice(-LINES_SHOWN).map((line) => `\n  | ${shorten(line, 200)}`);
  return environmentFailed(
    `nothing was written, since the server did not say what it offers: ${problem}${tail.join("")}`,
    refusal
      ? "If it wants credentials, write the scenario with `ft new <name> --kind mcp`, and give its step `headers`."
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

/** `ft init --mcp`: asks the real server what it offers, and writes a scenario that holds it to that. */
export async function addServer(draft: Draft, request: ServerRequest): Promise<void> {
  const { root } = draft.suite;
  const host = hostEnvironment(draft.suite.context, root, draft.suite.name);
  const plan = await planServer(draft.suite, draftConfig(draft), request, host);
  const known = knownConnections(draft).find(({ steps }) => isDeepStrictEqual(steps, plan.steps));
  if (known) return void draft.notes.push(`${known.slug} starts this server already, so no scenario was added.`);
  const unset = plan.env.filter((name) => !host[name]);
  if (unset.length) throw invalid(`${listed(unset)} has no value`, "Set it in the environment or in .env.");

  appendToConfig(draft, "setup", plan.setup);
  appendToConfig(draft, "env", [...plan.env, ...(plan.wantsDotenv ? await dotenvNames(root) : [])]);
  draft.suite.context.notice("Asking the server what it offers.");
  const probe = await openProbe(draft.suite, listingSteps(plan.steps));
  let evidence = await probe(draftConfig(draft));
  // A server often names only the first variable that it lacks.
  while (!answered(evidence) && !evidence.setup) {
    const passed = draftConfig(draft).env;
    const more = (await suspects(evidence, draft.suite)).filter((name) => !passed.includes(name));
    if (!more.length) break;
    draft.suite.context.notice(`It did not start. Trying again with ${listed(more)}.`);
    appendToConfig(draft, "env", more);
    evidence = await probe(draftConfig(draft));
  }
  if (!answered(evidence)) throw noAnswer(evidence);

  const offer = describeOffer(plan.steps, evidence);
  if (!offer.assertions.length) {
    throw environmentFailed("the server gave no name and offers nothing", "Write a scenario by hand: `ft new <name>`.");
  }
  const slug = numberedSlug("server offer", knownSlugs(draft));
  addScenario(draft, slug, offer);
  const review = `${slug} expects just that: read ${draft.suite.layout.criteria(slug)} and correct what is not as you meant it.`;
  const withheld = (await dotenvNames(root)).filter((name) => !draftConfig(draft).env.includes(name));
  draft.notes.push(`${offer.summary} ${review}`, ...plan.notes);
  if (withheld.length) {
    draft.notes.push(
      `It started without ${listed(withheld)} of .env. List under \`env:\` in ft.yaml those that it needs.`,
    );
  }
}
