import { constants, readFileSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../core/formats/text.ts";
import type { Variables } from "../../core/redact/secret-values.ts";
import { isFileWith } from "../../util/files.ts";
import { isRecord, tryParseJson } from "../../util/json.ts";

/** The settings that name a command which prints or renews a credential. */
const HELPERS = ["apiKeyHelper", "awsCredentialExport", "awsAuthRefresh", "gcpAuthRefresh"];

/** The part of a user's settings by which Claude Code may reach a model. */
export interface SignInSettings {
  helpers: Record<string, string>;
  /** The whole `env` block, of which the client is given only a part. */
  env: Record<string, string>;
}

export const NO_SIGN_IN: SignInSettings = { helpers: {}, env: {} };

/** Like the client, it passes over a file that is not JSON. */
export function readSignInSettings(configFolder: string): SignInSettings {
  const file = join(configFolder, "settings.json");
  const settings = isFileWith(constants.R_OK, file) && tryParseJson(readText(readFileSync(file), "settings.json"));
  if (!isRecord(settings)) return NO_SIGN_IN;
  const helpers = HELPERS.map((name) => [name, settings[name]]).filter(([, text]) => text && typeof text === "string");
  const variables = Object.entries(isRecord(settings.env) ? settings.env : {});
  const env = variables.filter(([, value]) => typeof value !== "object").map(([name, value]) => [name, String(value)]);
  return { helpers: Object.fromEntries(helpers), env: Object.fromEntries(env) };
}

/** The block's variables, and each of a gateway's headers as one, since a header's name tells whether it is a secret. */
export function secretsIn({ env }: SignInSettings): Variables[] {
  const headers = [...(env.ANTHROPIC_CUSTOM_HEADERS ?? "").matchAll(/^\s*([\w-]+):\s*(?:Bearer +)?(.+)$/gim)];
  return [env, ...headers.map(([, name = "", value]) => ({ [name]: value }))];
}
