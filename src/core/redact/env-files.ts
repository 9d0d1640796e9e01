import { posix } from "node:path";

const ENV_FILE = /^\.env(\..+)?$/;
const TEMPLATE = /\.(examples?|samples?|template|tmpl|tpl|dist|defaults|schema)(\.|$)/i;

/** `.env.example` and the like, which are committed to show the names. */
export const isEnvTemplate = (name: string) => ENV_FILE.test(name) && TEMPLATE.test(name);

/** `.env`, `.env.local`, `.env.production`. */
export const isEnvFile = (name: string) => ENV_FILE.test(name) && !TEMPLATE.test(name);

/** Whether a path from the root is an env file of the user's. One in a scenario's fixture is the test's own data. */
export const holdsKeys = (path: string) =>
  isEnvFile(posix.basename(path)) && !/(^|\/)(scenarios\/[^/]+\/fixture|fixtures)\//.test(path);

/** The root as `""`, then each folder down to the suite's own. */
export const foldersDownTo = (suiteName: string): string[] =>
  ["", ...suiteName.split("/").filter((name) => name !== ".")].map((_, at, names) => names.slice(1, at + 1).join("/"));
