import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute } from "node:path";
import type { Config } from "../../../core/formats/config.ts";
import type { NamedServer } from "../../../core/formats/mcp-server.ts";
import { findSecrets } from "../../../core/redact/redact.ts";
import { secretValues, type Variables } from "../../../core/redact/secret-values.ts";
import { ignoredPaths } from "../../../suite/ignored.ts";
import type { Suite } from "../../../suite/locate.ts";
import { invalid } from "../../../util/errors.ts";
import { findProgram } from "../../../util/files.ts";
import { listed } from "../../../util/text.ts";
import { readCommandLine, toLaunch } from "./command-line.ts";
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
  /** `Name: value`, where the value may read a `$VARIABLE`. */
  headers?: string[] | undefined;
}

export interface ServerPlan {
  /** It starts in the folder where its command was typed. */
  server: NamedServer;
  /** The same command with whole paths, which may work from any folder. */
  inWorkspace?: Pick<NamedServer, "command" | "env"> | undefined;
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

/** These find the project, and what to run, from their working folder. */
const NEEDS_THE_FOLDER = /^(npm|npx|pnpm|yarn|bun|bunx|uv|poetry|go|cargo|make|deno|dotnet|mvn|gradlew?)$/;

/** A path in the project, as it reads from any folder. A build's output need not be there yet. */
function anchored(word: string, place: Place): string {
  const [, flag = "", value = ""] = /^(--?[\w-]+=)?(.*)$/s.exec(word) ?? [];
  const path = place.resolve(value);
  const isPath = /^[\w.][^:@$]*$/.test(value) && (existsSync(path) || /\.([cm]?[jt]sx?|py)$|^\.\//.test(value));
  return isPath && place.fromRoot(path) !== undefined ? flag + place.inCopy(path) : word;
}

function fromAnyFolder(words: string[], env: Record<string, string>, place: Place): ServerPlan["inWorkspace"] {
  if (NEEDS_THE_FOLDER.test(basename(words[0] ?? "")) || place.fromRoot(place.cwd) === undefined) return undefined;
  const isName = (word: string, at: number) => (at === 0 && !word.includes("/")) || words[at - 1] === "-m";
  const values = Object.entries(env).map(([name, value]) => [name, anchored(value, place)]);
  return toLaunch(
    words.map((word, at) => (isName(word, at) ? word : anchored(word, place))),
    { ...(words.includes("-m") && { PYTHONPATH: place.inCopy(place.cwd) }), ...Object.fromEntries(values) },
  );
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
  const env = { ...prepared.env, ...Object.fromEntries(values) };
  const launch = line.script
    ? { command: line.script.replaceAll(`${suite.root}/`, `${PROJECT}/`) }
    : toLaunch(words, env);

  const guessed = config.setup.length ? [] : (prepared.build ?? []);
  const wantsDotenv = ENV_FILE.test([request.server, ...(prepared.scripts ?? [])].join("\n"));
  // Node will not start without the file. Its values come through the environment.
  const standIn = wantsDotenv ? [place.setupIn(place.cwd, "touch .env")] : [];
  const shown = [...new Set(outside)].map((path) => path.replace(homedir(), "~"));
  return {
    server: { ...launch, cwd: place.inCopy(place.cwd), ...(request.http && { http: request.http }) },
    inWorkspace: line.script ? undefined : fromAnyFolder(words, env, place),
    setup: [
      ...(request.setup.length ? request.setup : guessed),
      ...(line.script ? [] : (prepared.fetch ?? [])),
      ...standIn,
    ],
    env: [...request.env, ...line.variables.filter((name) => !GIVEN_TO_EVERY_STEP.includes(name) && host[name])],
    wantsDotenv,
    notes: shown.length ? [`ft.yaml names ${listed(shown)}, outside the project: another machine may lack it.`] : [],
  };
}

function refuseSecrets({ server, setup }: ServerRequest, config: Config, host: Variables) {
  const text = [server, ...setup].join("\n");
  const pairs = text.matchAll(/(?:^|[\s?&])(?:--([\w-]+)[= ]|(\w+)=)["']?([^\s"'$&/.~-][^\s"'&]*)/g);
  const named = [...pairs].map(([, flag, name, value]) => ({ [name ?? `${flag}`.replaceAll("-", "_")]: value }));
  const what = secretValues(named)[0]?.name ?? findSecrets(text, config, [host])[0]?.what;
  if (!what) return;
  throw invalid(
    `the command holds a secret (${what}), which would be committed with ft.yaml`,
    "Put it in a variable, in your shell or in .env, and pass --env NAME. In single quotes, the command can read it as $NAME.",
  );
}

const IN_HEADER = /\$(?:\{(?:env\.)?([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/g;

/** The headers as ft.yaml has them, and the variables that they read. */
function readHeaders(lines: string[], config: Config, host: Variables) {
  const variables: string[] = [];
  const entries = lines.map((line) => {
    const [, name, value = ""] = /^([\w-]+): *(.*)$/.exec(line.trim()) ?? [];
    if (!name) throw invalid("--header takes a name, a colon and a value", "Write it as --header 'X-Team: blue'.");
    const literal = value.replace(IN_HEADER, "");
    const what =
      secretValues([{ [name]: literal.replace(/^\w+ +/, "") }])[0]?.name ??
      findSecrets(`${name}: ${literal}`, config, [host])[0]?.what;
    if (what)
      throw invalid(
        `the header ${name} holds a secret, which would be committed with ft.yaml`,
        `Put it in a variable, in your shell or in .env, and write in single quotes: --header '${name}: $NAME'.`,
      );
    variables.push(...[...value.matchAll(IN_HEADER)].map(([, braced, bare]) => (braced ?? bare) as string));
    return [name, value.replace(IN_HEADER, (_, braced, bare) => `\${env.${braced ?? bare}}`)];
  });
  return { variables, given: entries.length > 0 && { headers: Object.fromEntries(entries) } };
}

function planUrl({ server, http, setup, env }: ServerRequest): ServerPlan {
  if (http) throw invalid("--http goes with a command, not a URL", "Leave it out.");
  const note =
    "The scenarios need that server to be running, whatever code it runs. To test each commit, give its command and --http.";
  return { server: { url: server.trim() }, setup, env, wantsDotenv: false, notes: [note] };
}

/** Turns what works in the user's shell into a server and set-up that work in a copy without the ignored files. */
export async function planServer(
  suite: Suite,
  config: Config,
  request: ServerRequest,
  host: Variables,
): Promise<ServerPlan> {
  refuseSecrets(request, config, host);
  const isUrl = /^https?:\/\//.test(request.server.trim());
  const { variables, given } = readHeaders(request.headers ?? [], config, host);
  if (given && !isUrl && !request.http)
    throw invalid("--header is for a server on HTTP", "Give its URL, or add --http.");
  const plan = isUrl ? planUrl(request) : await planCommand(suite, config, request, host);
  return { ...plan, server: { ...plan.server, ...given }, env: [...plan.env, ...variables] };
}
