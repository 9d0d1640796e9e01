import { ftCommand, type Side } from "../exchange/snapshot.ts";
import { remoteAddress } from "../git/checkout.ts";
import type { Handoff } from "../suite/handoff.ts";
import { readSuiteFile } from "../suite/locate.ts";
import { lineAt, readText } from "../suite/text.ts";
import { FileError, invalid } from "../support/errors.ts";
import { shellWord } from "../support/words.ts";
import { PROMPT_TEXTS, type PromptText } from "./prompt-texts.ts";

export interface PromptFacts {
  rows: { slug: string; hasSteps: boolean }[];
  handoff: Handoff | undefined;
  /** The project's own word on how to get ft. */
  install: string | undefined;
  lang: string;
}

function fill(template: string, values: Record<string, string>, file = "the built-in prompt"): string {
  return template.replace(/\{\{\s*(\w+)\s*\}\}/g, (placeholder, name: string, offset: number) => {
    if (Object.hasOwn(values, name)) return values[name] as string;
    const nextStep = `Use one of: ${Object.keys(values).join(", ")}.`;
    throw new FileError(file, lineAt(template, offset), `unknown placeholder ${placeholder}`, nextStep);
  });
}

function chooseText({ suite }: Side, lang: string): PromptText & { file?: string } {
  const builtIn = PROMPT_TEXTS.get(lang);
  const localised = suite.layout.template.replace(/md$/, `${lang}.md`);
  for (const file of /^[\w-]+$/.test(lang) ? [localised, suite.layout.template] : []) {
    const bytes = readSuiteFile(suite, file);
    if (bytes) return { ...(builtIn ?? (PROMPT_TEXTS.get("en") as PromptText)), template: readText(bytes, file), file };
  }
  if (builtIn) return builtIn;
  throw invalid(`there is no bridge prompt in "${lang}"`, `Use --lang en or --lang fr, or write ${localised}.`);
}

/** Made from names and paths alone, so that it cannot hint at the criteria. */
export function renderPrompt(side: Side, { rows, handoff, install, lang }: PromptFacts): string {
  const { suite, checkout } = side;
  const { layout } = suite;
  const text = chooseText(side, lang);
  const commandLine = (verb: string, hasSteps: boolean, wording: string) => {
    const slugs = rows.filter((row) => row.hasSteps === hasSteps).map(({ slug }) => slug);
    const words = hasSteps && handoff && slugs.length > 1 && slugs.length === handoff.rows.length ? ["all"] : slugs;
    return slugs.length ? [`     ${fill(wording, { command: ftCommand(suite, verb, ...words) })}`] : [];
  };
  const scenarioLine = ({ slug }: { slug: string }) =>
    `   - ${slug}: ${fill(text.scenario, { spec: layout.spec(slug), raw: layout.raw(slug), report: layout.report(slug) })}`;
  const recorded = { handoff: handoff?.id ?? "", commit: handoff?.commit ?? "" };
  const values = {
    repository: remoteAddress(checkout),
    remote: shellWord(checkout.remote),
    branch: shellWord(checkout.branch),
    suite: shellWord(suite.name),
    state: shellWord(layout.state),
    slugs: rows.map(({ slug }) => slug).join(" "),
    scenarios: rows.map(scenarioLine).join("\n"),
    commands: [...commandLine("exec", true, text.withSteps), ...commandLine("submit", false, text.withoutSteps)].join(
      "\n",
    ),
    install: install ?? text.install,
    ...recorded,
    handoffNote: handoff ? fill(text.handoff, recorded) : "",
  };
  return fill(text.template, values, text.file);
}
