import { editState } from "../../core/formats/edit-state.ts";
import { isBranchName, parseState } from "../../core/formats/state.ts";
import { BUILT_IN_TARGETS } from "../../core/formats/target.ts";
import { gitAnswer } from "../../git/run.ts";
import { ignoredPaths } from "../../suite/ignored.ts";
import { ftCommand, readSuiteFile, type Suite } from "../../suite/locate.ts";
import { listed } from "../../util/text.ts";
import { startConfig } from "./files/config-file.ts";
import { Draft, type Saved } from "./files/draft.ts";
import { addRows, knownSlugs } from "./files/rows.ts";
import { addSchemas, fillTemplate } from "./files/shipped.ts";
import { addAgentsSection, addSkill } from "./guidance.ts";
import type { ServerRequest } from "./mcp/plan-server.ts";
import { addReadySuite, type ReadySuite } from "./ready-suite.ts";

export interface InitRequest {
  ready: ReadySuite | undefined;
  server: ServerRequest | undefined;
}

export interface NextStep {
  command: string;
  purpose: string;
}

export interface Initialised extends Saved {
  /** The suite was there before. */
  adopted: boolean;
  notes: string[];
  next: NextStep[];
}

async function addState(draft: Draft): Promise<void> {
  const { inRepository, layout } = draft.suite;
  const head = inRepository ? await gitAnswer(draft.suite, ["symbolic-ref", "--quiet", "HEAD"]) : undefined;
  const name = head?.replace(/^refs\/heads\//, "");
  const branch = name && isBranchName(name) ? name : undefined;
  draft.set(layout.state, editState(parseState(Buffer.from(fillTemplate("STATE.md")), layout.state), { branch }));
  const hasSpec = (slug: string) => draft.exists(layout.spec(slug));
  addRows(draft, knownSlugs(draft).filter(hasSpec));
}

function nextSteps(suite: Suite, { ready, server }: InitRequest, hasScenarios: boolean): NextStep[] {
  const step = (words: string[], purpose: string, tail = "") => ({
    command: ftCommand(suite, ...words) + tail,
    purpose,
  });
  const add = step(["new"], "add a scenario of your own", " <name>");
  const run = step(["run", "all"], "run the scenarios on this machine");
  const doctor = step(["doctor"], "see what handing over to another machine still needs");
  if (ready === "core") {
    const others = BUILT_IN_TARGETS.filter((name) => name !== "ft-agent").join(", ");
    return [
      run,
      step(["run", "all", "--target"], `run them on one of: ${others}`, " <name>"),
      step(["doctor", "--target"], "see whether that agent is installed and fits its target", " <name>"),
    ];
  }
  if (ready) return [run, step(["run", "all", "--agent"], "run them on your own agent", ' "COMMAND"'), doctor];
  if (server || (hasScenarios && readSuiteFile(suite, suite.layout.config))) return [run, add, doctor];
  if (hasScenarios) return [step(["status"], "see where the suite stands"), step(["lint"], "check its files"), doctor];
  return [
    step(["init", "--mcp"], "write the first scenarios for an MCP server", ' "COMMAND"'),
    step(["init", "--suite", "core"], "bring the scenarios for any coding agent"),
    step(["init", "--suite", "agent"], "bring those for an agent with mini-claude's tools"),
    add,
  ];
}

/** `ft init`. Nothing is written unless every part has worked. */
export async function initialise(suite: Suite, request: InitRequest): Promise<Initialised> {
  const draft = new Draft(suite);
  const adopted = draft.exists(suite.layout.state);
  // A new ft.yaml in an adopted suite would void a run that is out.
  if (!adopted) {
    await addState(draft);
    startConfig(draft);
  }
  const hasScenarios = knownSlugs(draft).length > 0;
  addSkill(draft);
  addAgentsSection(draft);
  if (request.ready) addReadySuite(draft, request.ready);
  if (request.server) await (await import("./mcp/add-server.ts")).addServer(draft, request.server);
  if (draft.exists(suite.layout.config)) addSchemas(draft);

  const saved = draft.save();
  if (adopted && saved.created.length && !saved.updated.some((path) => path.startsWith(suite.name))) {
    draft.notes.push(`The suite in ${suite.name} was adopted as it is.`);
  }
  const ignored = await ignoredPaths(suite, saved.created);
  if (ignored.length) {
    draft.notes.push(
      `Git ignores ${listed(ignored, 3)}, so other clones will lack them. Add them with \`git add -f\`.`,
    );
  }
  return { adopted, ...saved, notes: draft.notes, next: nextSteps(suite, request, hasScenarios) };
}
