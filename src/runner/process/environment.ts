import { constants, existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "dotenv";
import { readText } from "../../core/formats/text.ts";
import { foldersDownTo, isEnvFile, isEnvTemplate } from "../../core/redact/env-files.ts";
import type { Context, Environment } from "../../util/context.ts";
import { codeOf } from "../../util/errors.ts";
import { isFileWith, readIfPresent } from "../../util/files.ts";

/** What any program needs in order to start. */
const BASICS = /^(PATH|PATHEXT|SYSTEMROOT|COMSPEC|WINDIR)$/i;

/** What installers need as well: the user's caches, registry settings, proxies and certificates. */
const FOR_INSTALLERS =
  /^(HOME|USERPROFILE|(LOCAL)?APPDATA|TMPDIR|XDG_\w+|\w+_HOME|(HTTPS?|NO|ALL)_PROXY|(NPM_CONFIG|YARN|PIP|UV)_\w+|GO(PROXY|PATH|FLAGS)|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

/** Python projects often give the name `.env` to a virtual environment, which is a folder. */
function readEnvFile(path: string): string {
  try {
    return readText(readIfPresent(path) ?? Buffer.alloc(0), basename(path));
  } catch (error) {
    if (codeOf(error) === "EISDIR") return "";
    throw error;
  }
}

/** The variables in each `.env` from the root down to the suite's folder. The first file to set a name wins. */
export function readDotenv(root: string, suiteName = "."): Environment {
  const files = foldersDownTo(suiteName).map((folder) => parse(readEnvFile(join(root, folder, ".env"))));
  return Object.assign({}, ...files.reverse());
}

/** The executor's variables, over those in `.env`. */
export const hostEnvironment = ({ env }: Context, root: string, suiteName = "."): Environment => ({
  ...readDotenv(root, suiteName),
  ...env,
});

/** Also finds what dotenv drops: a line that is commented out or set again, and the rest of a value with a # in it. */
const ASSIGNMENT = /^[ \t#]*(?:export +)?([\w.-]+) *= *(["']?)([^\s"']+)\2[ \t]*$/gm;

function assignmentsIn(folder: string, isWanted: (name: string) => boolean): [string, string][] {
  const names = existsSync(folder) ? readdirSync(folder).filter(isWanted) : [];
  // A pipe, as a password manager makes, might never answer.
  const paths = names.map((name) => join(folder, name)).filter((path) => isReadableFile(path));
  return paths
    .map(readEnvFile)
    .flatMap((text) => [
      ...Object.entries(parse(text)),
      ...[...text.matchAll(ASSIGNMENT)].map(([, name = "", , value = ""]): [string, string] => [name, value]),
    ]);
}

const isReadableFile = (path: string) => isFileWith(constants.R_OK, path);

/**
 * Every variable whose value may be a secret: the environment's, and those of each env file between a root and the
 * suite. A value that also stands in a template, such as `.env.example`, is a placeholder.
 */
export function secretSources(context: Context, roots: string[], suiteName: string): Environment[] {
  const folders = new Set(roots.flatMap((root) => foldersDownTo(suiteName).map((folder) => join(root, folder))));
  const inFiles = [...folders].flatMap((folder) => {
    const placeholders = new Set(assignmentsIn(folder, isEnvTemplate).map(([, value]) => value));
    return assignmentsIn(folder, isEnvFile).filter(([, value]) => !placeholders.has(value));
  });
  // What can be passed to a step counts in any case.
  return [
    context.env,
    readDotenv(roots[0] as string, suiteName),
    ...inFiles.map(([name, value]) => ({ [name]: value })),
  ];
}

export function pickVariables(host: Environment, allowed: (name: string) => boolean): Record<string, string> {
  const entries = Object.entries(host).filter(([name, value]) => value !== undefined && allowed(name));
  return Object.fromEntries(entries) as Record<string, string>;
}

export const stepEnvironment = (host: Environment, names: string[]): Record<string, string> => ({
  LANG: process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8",
  TZ: "UTC",
  ...pickVariables(host, (name) => BASICS.test(name) || names.includes(name)),
});

export const setupEnvironment = (host: Environment, names: string[]): Record<string, string> => ({
  ...pickVariables(host, (name) => FOR_INSTALLERS.test(name)),
  ...stepEnvironment(host, names),
});
