import { basename, dirname, join } from "node:path";
import { isRecord, parseJson } from "../../suite/json.ts";
import { readIfPresent } from "../../support/files.ts";
import { shellWord } from "../../support/words.ts";
import { isFile, type Place, PROJECT, type Preparation } from "./place.ts";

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
const FETCHED = ".ft-servers";

function readManifest(folder: string): Record<string, unknown> {
  const file = join(folder, "package.json");
  const bytes = readIfPresent(file);
  const manifest = bytes && parseJson(bytes, file, "Mend it, then run the same command again.");
  return isRecord(manifest) ? manifest : {};
}

const keysOf = (value: unknown) => (isRecord(value) ? Object.keys(value) : []);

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

/** Under a scenario's empty HOME, npx would fetch the package each time, without the user's registry settings. */
function fetchOnce(words: string[], at: number, name: string): Preparation {
  return {
    fetch: [`npm install --prefix ${FETCHED} ${shellWord(words[at] as string)}`],
    words: ["npx", "--prefix", `${PROJECT}/${FETCHED}`, "--no", "--", name, ...words.slice(at + 1)],
  };
}

export function prepareNode(words: string[], place: Place, ignored: Set<string>): Preparation {
  const [program = ""] = words;
  const files = place.filesIn(words);
  const isInstalled = (path: string) => path.includes("/node_modules/");
  const own = files.find((path) => !isInstalled(path) && SOURCE.test(path));
  const installed = words.map(place.resolve).find((path) => isInstalled(path) && place.fromRoot(path));
  const start = own ? dirname(own) : (installed?.split("/node_modules/")[0] ?? place.cwd);
  const folder = place.nearest(start, ["package.json"]);
  const manifest = folder ? readManifest(folder) : {};
  const localBin = (name: string) => {
    const holder = place.nearest(place.cwd, [`node_modules/.bin/${name}`]);
    return holder && join(holder, "node_modules", ".bin", name);
  };
  const isOwnBin = (name: string) =>
    name === "." || (Boolean(manifest.bin) && [manifest.name, ...keysOf(manifest.bin)].includes(name));

  const at =
    program === "npx" ? words.findIndex((word, index) => index > 0 && !/^(-y|--yes|-q|--quiet)$/.test(word)) : -1;
  const name = /^(@[\w.-]+\/)?\w[\w.-]*(?=@|$)|^\.$/.exec(words[at] ?? "")?.[0];
  const published = name && !localBin(name) && !isOwnBin(name) && !dependenciesOf(manifest).includes(name);
  const bare = program.includes("/") ? undefined : localBin(program);

  // A build's output need not be there yet, and `node .` names no file.
  const runsProject = /^(node|tsx|ts-node)$/.test(basename(program)) && !installed;
  const namesProject = words
    .slice(1)
    .some((word) => !word.startsWith("-") && place.fromRoot(place.resolve(word)) !== undefined);
  const ownCode = Boolean(
    own || words.some((word) => MANAGER.test(word)) || (runsProject && namesProject) || (name && isOwnBin(name)),
  );
  const usesProject = ownCode || installed || bare || (program === "npx" && !published);
  return {
    ...(folder && usesProject && { build: buildCommands(place, folder, ownCode, ignored) }),
    ...(bare && { words: [place.inCopy(bare), ...words.slice(1)] }),
    ...(published && fetchOnce(words, at, name)),
  };
}
