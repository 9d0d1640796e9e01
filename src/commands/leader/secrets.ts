import { parseConfig } from "../../core/formats/config.ts";
import { readText } from "../../core/formats/text.ts";
import { refuseSecrets } from "../../core/redact/redact.ts";
import { secretSources } from "../../runner/process/environment.ts";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";

/** Rulings and a diagnosis go into a verdict as the leader wrote them, so they are scanned before anything is pushed. */
export function refuseLeadersSecrets(suite: Suite, { bytes, file }: { bytes: Buffer; file: string }): void {
  const { context, root, name, layout } = suite;
  const config = parseConfig(readSuiteFile(suite, layout.config), layout.config);
  const nextStep = "Nothing was written. Replace each with the name of its variable, and run the command again.";
  refuseSecrets([[file, readText(bytes, file)]], config, secretSources(context, [root], name), nextStep);
}
