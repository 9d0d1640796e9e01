import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute } from "node:path";
import type { Config } from "../../../core/formats/config.ts";
import { findSecrets } from "../../../core/redact/redact.ts";
import { secretValues, type Variables } from "../../../core/redact/secret-values.ts";
import { ignoredPaths } from "../../../suite/ignored.ts";
import type { Suite } from "../../../suite/locate.ts";
import { invalid } from "../../../util/errors.ts";
import { listed } from "../../../util/text.ts";
import type { StepEntry } from "../files/scenario-files.ts";
import { readCommandLine, toLaunch } from "./command-line.ts";
import { findProgram } from "./find-program.ts";
import { lockFiles, prepareNode } from "./node-project.ts";
import { Place, PROJECT } from "./place.ts";
import { preparePython } from "./python-project.ts";

export interface ServerRequest {
  /** A command, or the URL of a running server. */
  server: string;
  cwd: string;
  /** The path at which the command serves streamable HTTP. Absent for stdio. */
  http?: string | undefined;
  /** Replaces the guessed set-up. */
  setup: string[];
  env: string[];
}

export interface ServerPlan {
  /** The last one connects. */
  steps: StepEntry[];
  setup: string[];
  /** The names for ft.yaml's `env`. */
  env: string[];
  /** The command reads `.env`, which a copy of the project lacks. */
  wantsDotenv: boolean;
  notes: string[];
}

const ENV_FILE = /--env-file(-if-exists)?[= ]+(\.\/)?\.env(?![\w.])/;
const GIVEN_TO_EVERY_STEP = ["HOME", "PATH", "PWD", "TMPDIR", "PORT", "HOST"];

/** Rewrites one word, or the value of a `--flag=value`, to read the same from a copy of the project. */
function relocate(word: string, place: Place, outside: string[]): string {
  const [, flag = "", value = ""] = /^(--?[\w-]+=)?(.*)$/s.exec(word) ?? [];
  if (!/^(\/|\.\.(\/|$)|(~|\$\{(HOME|PWD)\})(\/|$))/.test(value)) return word;
  const path = place.resolve(value.replace(/^\$\{PWD\}/, "."));
  if (place.fromRoot(path) !== undefined) return flag + place.inCopy(path);
  if (existsSync(path) || !isAbsolute(value)) outside.push(path);
  return isAbsolute(value) ? word : flag + path;
}

async function ignoredLocks(suite: Suite, place: Place): Promise<Set<string>> {
  const locks = [place.root, place.cwd].flatMap(lockFiles).filter(existsSync);
  const ignored = await ignoredPaths(
    suite,
    locks.flatMap((path) => place.fromRoot(path) ?? []),
  );
  return new Set(ignored.map((path) => place.resolve(`${PROJECT}/${path}`)));
}

async function planCommand(suite: Suite, config: Config, request: ServerRequest, host: Variables): Promise<ServerPlan> {
  const line = readCommandLine(request.server);
  if (!line.words[0])
    throw invalid("--mcp names no program", 'Give the command that starts the server: --mcp "node server.js".');
  const place = new Place(suite.root, new Place(suite.root, request.cwd).resolve(line.folder));
  const outside = place.fromRoot(place.cwd) === undefined ? [place.cwd] : [];
  const typed = line.words;
  const prepared =
    preparePython(typed, place) ??
    (await prepareNode(typed, place, await ignoredLocks(suite, place), suite.context.env));
  const [program = "", ...args] = prepared.words ?? typed;
  const found = findProgram(suite.context.env, basename(program));
  const isOnPath = found && [found, realpathSync(found)].includes(program) && place.fromRoot(program) === undefined;
  const words = [isOnPath ? basename(program) : program, ...args].map((word) => relocate(word, place, outside));
  const values = Object.entries(line.assignments).map(([name, value]) => [name, relocate(value, place, outside)]);
  const launch = line.script
    ? { command: line.script.replaceAll(`${suite.root}/`, `${PROJECT}/`) }
    : toLaunch(words, { ...prepared.env, ...Object.fromEntries(values) });
  const start = { ...launch, cwd: place.inCopy(place.cwd) };
  const served = [{ id: "server", serve: start }, { mcp: { url: `\${steps.server.url}${request.http}` } }];

  const guessed = config.setup.length ? [] : (prepared.build ?? []);
  const wantsDotenv = ENV_FILE.test([request.server, ...(prepared.scripts ?? [])].join("\n"));
  // Node will not start without the file. Its values come through the environment.
  const standIn = wantsDotenv ? [place.setupIn(place.cwd, "touch .env")] : [];
  const shown = [...new Set(outside)].map((path) => path.replace(homedir(), "~"));
  return {
    steps: request.http ? served : [{ mcp: start }],
    setup: [
      ...(request.setup.length ? request.setup : guessed),
      ...(line.script ? [] : (prepared.fetch ?? [])),
      ...standIn,
    ],
    env: [...request.env, ...line.variables.filter((name) => !GIVEN_TO_EVERY_STEP.includes(name) && host[name])],
    wantsDotenv,
    notes: shown.length ? [`The spec names ${listed(shown)}, outside the project: another machine may lack it.`] : [],
  };
}

function refuseSecrets({ server, setup }: ServerRequest, config: Config, host: Variables) {
  const text = [server, ...setup].join("\n");
  const pairs = text.matchAll(/(?:^|[\s?&])(?:--([\w-]+)[= ]|(\w+)=)["']?([^\s"'$&/.~-][^\s"'&]*)/g);
  const named = [...pairs].map(([, flag, name, value]) => ({ [name ?? `${flag}`.replaceAll("-", "_")]: value }));
  const what = secretValues(named)[0]?.name ?? findSecrets(text, config, [host])[0]?.what;
  if (!what) return;
  throw invalid(
    `the command holds a secret (${what}), which would be committed with the spec`,
    "Put it in a variable, in your shell or in .env, and pass --env NAME. In single quotes, the command can read it as $NAME.",
  );
}

/** Turns what works in the user's shell into steps and set-up that work in a copy without the ignored files. */
export async function planServer(
  suite: Suite,
  config: Config,
  request: ServerRequest,
  host: Variables,
): Promise<ServerPlan> {
  refuseSecrets(request, config, host);
  const url = request.server.trim();
  if (!/^https?:\/\//.test(url)) return planCommand(suite, config, request, host);
  if (request.http) throw invalid("--http goes with a command, not a URL", "Leave it out.");
  const note =
    "The scenario needs that server to be running, whatever code it runs. To test each commit, give its command and --http.";
  return { steps: [{ mcp: { url } }], setup: request.setup, env: request.env, wantsDotenv: false, notes: [note] };
}
