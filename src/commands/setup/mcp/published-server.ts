import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Environment } from "../../../util/context.ts";
import { environmentFailed, messageOf } from "../../../util/errors.ts";
import { isRecord } from "../../../util/json.ts";
import { shellWord } from "../../../util/text.ts";
import { PROJECT, type Preparation } from "./place.ts";

const FOLDER = ".ft-servers";
const LOOKUP_DEADLINE_MS = 120_000;

/** The package that an npx command runs. */
export interface NpxCall {
  name: string;
  /** With its version, if one was given. */
  spec: string;
  args: string[];
}

export function readNpxCall([program, ...rest]: string[]): NpxCall | undefined {
  const at = rest.findIndex((word) => !/^(-y|--yes|-q|--quiet|--)$/.test(word));
  const spec = rest[at] ?? "";
  const name = /^(@[\w.-]+\/)?\w[\w.-]*(?=@|$)|^\.$/.exec(spec)?.[0];
  return program === "npx" && name ? { name, spec, args: rest.slice(at + 1) } : undefined;
}

async function programsOf(spec: string, cwd: string, env: Environment): Promise<string[]> {
  try {
    const options = { cwd, env, timeout: LOOKUP_DEADLINE_MS };
    const { stdout } = await promisify(execFile)("npm", ["view", "--json", spec, "bin"], options);
    // A range is answered once for each version in it.
    const programs = [JSON.parse(stdout || "{}")].flat().at(-1);
    return isRecord(programs) ? Object.keys(programs) : [];
  } catch (error) {
    const reason = messageOf(error).split("\n").slice(0, 3).join("\n");
    throw environmentFailed(`npm could not look up ${spec}: ${reason}`, "Check the package's name, and the network.");
  }
}

/** Under a scenario's empty HOME, npx would fetch the package each time, and without the user's registry settings. */
export async function fetchInSetup({ name, spec, args }: NpxCall, cwd: string, env: Environment): Promise<Preparation> {
  const programs = await programsOf(spec, cwd, env);
  const program = programs.find((candidate) => candidate === name.split("/").at(-1)) ?? programs[0];
  if (!program) throw environmentFailed(`${spec} has no program to run`, "Check the package's name and version.");
  return {
    fetch: [`npm install --prefix ${FOLDER} ${shellWord(spec)}`],
    words: [`${PROJECT}/${FOLDER}/node_modules/.bin/${program}`, ...args],
  };
}
