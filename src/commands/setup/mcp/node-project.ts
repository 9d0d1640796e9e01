import { basename, dirname, join } from "node:path";
import { parseJson } from "../../../core/formats/json.ts";
import type { Environment } from "../../../util/context.ts";
import { readIfPresent } from "../../../util/files.ts";
import { isRecord } from "../../../util/json.ts";
import { isFile, type Place, type Preparation } from "./place.ts";
import { fetchInSetup, readNpxCall } from "./published-server.ts";

const INSTALLS: Record<string, string> = {
  "package-lock.json": "npm ci",
  "npm-shrinkwrap.json": "npm ci",
  "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
  "yarn.lock": "yarn install",
  "bun.lock": "bun install --frozen-lockfile",
  "bun.lockb": "bun install --frozen-lockfile",
};

const MANAGER = /^(npm|pnpm|yarn|bun)$/;
const SOURCE = /\.[cm]?[jt]sx?$/;
const RUNTIME = /^(node|tsx|ts-node)$/;

function readManifest(folder: string): Record<string, unknown> {
  const file = join(folder, "package.json");
  const bytes = readIfPresent(file);
  const manifest = bytes && parseJson(bytes, file, "Mend it, then run the same command again.");
  return isRecord(manifest) ? manifest : {};
}

const keysOf = (value: unknown) => (isRecord(value) ? Object.keys(value) : []);

const scriptOf = ({ scripts }: Record<string, unknown>, name: string) =>
  keysOf(scripts).includes(name) ? [String((scripts as Record<string, unknown>)[name])] : [];

const dependenciesOf = (manifest: Record<string, unknown>) =>
  [manifest.dependencies, manifest.devDependencies, manifest.optionalDependencies].flatMap(keysOf);

/** In a workspace the lock file is above the package, and that is where the install runs. */
function buildCommands(place: Place, folder: string, ownCode: boolean, ignored: Set<string>): string[] {
  const manifest = readManifest(folder);
  const above = place.nearest(folder, Object.keys(INSTALLS)) ?? folder;
  const shared = readManifest(above).workspaces || isFile(join(above, "pnpm-workspace.yaml"));
  const top = shared ? above : folder;
  const lock = Object.keys(INSTALLS).find((name) => isFile(join(top, name)) && !ignored.has(join(top, name)));
  const install = lock ? (INSTALLS[lock] as string) : "npm install";
  const needsInstall = shared || dependenciesOf(manifest).length > 0 || keysOf(manifest.scripts).includes("prepare");
  const builder = [top, folder].find((at) => keysOf(readManifest(at).scripts).includes("build"));
  return [
    ...(needsInstall ? [place.setupIn(top, install)] : []),
    ...(ownCode && builder ? [place.setupIn(builder, `${install.split(" ")[0]} run build`)] : []),
  ];
}

/** The lock files whose being ignored changes the install command. */
export const lockFiles = (folder: string) => Object.keys(INSTALLS).map((name) => join(folder, name));

/** On PATH, the project's own program is a link to the checkout or an older install: neither is the copy under test. */
function withOwnProgram([program = "", ...args]: string[], place: Place): string[] {
  const folder = place.nearest(place.cwd, ["package.json"]);
  const { name, bin } = folder ? readManifest(folder) : {};
  const file = isRecord(bin) ? bin[program] : basename(String(name)) === program && bin;
  return folder && typeof file === "string" ? ["node", place.inCopy(join(folder, file)), ...args] : [program, ...args];
}

export async function prepareNode(
  typed: string[],
  place: Place,
  ignored: Set<string>,
  env: Environment,
): Promise<Preparation> {
  const words = withOwnProgram(typed, place);
  const [program = "", ...args] = words;
  const inProject = words
    .filter((word) => !word.startsWith("-"))
    .map(place.resolve)
    .filter((path) => place.fromRoot(path));
  const installed = inProject.find((path) => place.fromRoot(path)?.split("/").includes("node_modules"));
  // A build's output need not be there yet.
  const source = inProject.find((path) => path !== installed && SOURCE.test(path));
  const folder = place.nearest(source ? dirname(source) : (installed?.split("/node_modules/")[0] ?? place.cwd), [
    "package.json",
  ]);
  const manifest = folder ? readManifest(folder) : {};

  const localProgram = (name: string) => {
    const holder = place.nearest(place.cwd, [`node_modules/.bin/${name}`]);
    return holder && join(holder, "node_modules", ".bin", name);
  };
  const npx = readNpxCall(words);
  const ownNames = [".", ...(manifest.bin ? [manifest.name, ...keysOf(manifest.bin)] : [])];
  const runsOwnBin = npx !== undefined && ownNames.includes(npx.name);
  const published = npx && !runsOwnBin && !localProgram(npx.name) && !dependenciesOf(manifest).includes(npx.name);
  const bare = program.includes("/") ? undefined : localProgram(program);
  // `node .` and `node dist/server` name no file.
  const runsFolder =
    RUNTIME.test(basename(program)) &&
    !installed &&
    args.some((word) => place.fromRoot(place.resolve(word)) !== undefined);
  const ownCode = Boolean(source) || runsOwnBin || runsFolder || words.some((word) => MANAGER.test(word));
  const usesProject = ownCode || installed || bare || (program === "npx" && !published);
  return {
    ...(folder && usesProject && { build: buildCommands(place, folder, ownCode, ignored) }),
    scripts: MANAGER.test(program) ? args.flatMap((name) => scriptOf(manifest, name)) : [],
    words: bare ? [place.inCopy(bare), ...args] : words,
    ...(published && (await fetchInSetup(npx, place.cwd, env))),
  };
}
