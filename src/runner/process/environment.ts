import { join } from "node:path";
import { parse } from "dotenv";
import { readText } from "../../core/formats/text.ts";
import type { Context, Environment } from "../../util/context.ts";
import { codeOf } from "../../util/errors.ts";
import { readIfPresent } from "../../util/files.ts";

/** What any program needs in order to start. */
const BASICS = /^(PATH|PATHEXT|SYSTEMROOT|COMSPEC|WINDIR)$/i;

/** What installers need as well: the user's caches, registry settings, proxies and certificates. */
const FOR_INSTALLERS =
  /^(HOME|USERPROFILE|(LOCAL)?APPDATA|TMPDIR|XDG_\w+|\w+_HOME|(HTTPS?|NO|ALL)_PROXY|(NPM_CONFIG|YARN|PIP|UV)_\w+|GO(PROXY|PATH|FLAGS)|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

/** The variables in the repository's `.env`. */
export function readDotenv(checkout: string): Environment {
  try {
    const bytes = readIfPresent(join(checkout, ".env"));
    return bytes ? parse(readText(bytes, ".env")) : {};
  } catch (error) {
    // Python projects often give this name to a virtual environment.
    if (codeOf(error) === "EISDIR") return {};
    throw error;
  }
}

/** The executor's variables, over those in `.env`. */
export const hostEnvironment = ({ env }: Context, checkout: string): Environment => ({
  ...readDotenv(checkout),
  ...env,
});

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
