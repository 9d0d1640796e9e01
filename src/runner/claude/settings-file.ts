import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Variables } from "../../core/redact/secret-values.ts";
import type { Context } from "../../util/context.ts";
import { readIfPresent } from "../../util/files.ts";
import { isRecord, tryParseJson } from "../../util/json.ts";
import { PACKAGE_ROOT } from "../../util/package.ts";
import { createTempFolder } from "../../util/temp-folder.ts";
import type { SignInSettings } from "./user-settings.ts";

/**
 * A program between the client and a helper. The client still decides when to ask for a new key, while ft learns each one,
 * to redact it. The helper gets the user's whole `env` block, which the executor's commands must not inherit.
 */
const readRelay = () => readFileSync(join(PACKAGE_ROOT, "templates/sign-in-relay.cjs.tmpl"), "utf8");

const quoted = (path: string) => (process.platform === "win32" ? `"${path}"` : `'${path.replaceAll("'", "'\\''")}'`);

function credentialsIn(line: string): Variables[] {
  const [name, printed = ""] = (tryParseJson(line) ?? []) as string[];
  if (name === "apiKeyHelper") return [printed, ...printed.split("\n")].map((key) => ({ apiKeyHelper: key }));
  const exported = tryParseJson(printed);
  const fields = isRecord(exported) ? (exported.Credentials ?? exported) : undefined;
  return Object.entries(isRecord(fields) ? fields : {}).map(([field, value]) => ({ [field]: String(value) }));
}

export interface SettingsFile {
  /** For `--settings`. JSON given in its place would show in the process table. */
  path: string;
  /** The credentials that the helpers have printed so far. */
  printed(): Variables[];
  remove(): void;
}

/** Writes the settings of one run of the client, with the user's helpers, in a folder that only the user can read. */
export function writeSettingsFile(context: Context, settings: object, signIn: SignInSettings): SettingsFile {
  const folder = createTempFolder(context, "claude");
  function write(name: string, text: string): string {
    writeFileSync(join(folder.path, name), text, { mode: 0o600 });
    return join(folder.path, name);
  }
  const helpers: Record<string, string> = {};
  const names = Object.keys(signIn.helpers);
  if (names.length) {
    write("sign-in.json", JSON.stringify(signIn));
    const relay = [process.execPath, write("relay.cjs", readRelay())].map(quoted).join(" ");
    for (const name of names) helpers[name] = `${relay} ${name}`;
  }
  return {
    path: write("settings.json", JSON.stringify({ ...settings, ...helpers })),
    printed: () => (readIfPresent(join(folder.path, "printed"))?.toString().split("\n") ?? []).flatMap(credentialsIn),
    remove: folder.remove,
  };
}
