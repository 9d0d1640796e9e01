import type { Handoff } from "../../core/formats/handoff.ts";
import { lineAt, readText } from "../../core/formats/text.ts";
import { remoteAddress } from "../../git/checkout.ts";
import type { Side, Snapshot } from "../../remote/snapshot.ts";
import { ftCommand, readSuiteFile } from "../../suite/locate.ts";
import { FileError, invalid } from "../../util/errors.ts";
import { shellWord } from "../../util/text.ts";

export interface PromptText {
  template: string;
  /** How to hand back with ft, for specs that have steps and for those that have none. */
  withSteps: string;
  withoutSteps: string;
  scenario: string;
  install: string;
  /** Added when a handoff is recorded. */
  handoff: string;
  /** Added to that when the handoff names a driver. */
  driver: string;
  /** These two follow any template, where they apply. */
  sandbox: string;
  signed: string;
}

const en: PromptText = {
  template: `You are the executor of a blind functional test.

Repository: {{repository}}
Branch: {{branch}}

1. Bring the branch up to date: git fetch {{remote}} && git switch {{branch}} && git pull --ff-only {{remote}} {{branch}}
2. Do NOT open any expected.md or verdict, by any route: no search, no git log -p, no git show. They hold the criteria, and seeing them would bias your evidence. Change nothing under {{suite}}/scenarios.
3. Run the real system as each spec says, and record what you observe, even where it looks wrong:
{{scenarios}}
4. Hand back in one of two ways.
   With ft:
{{commands}}
     {{install}}
   With plain git:
     Write the raw file (the system's own output, as JSON) and the report (a short account, then the spec's json fence, filled in).{{handoffNote}}
     In {{state}}, set each of those rows to done and, after the last one, holder to leading.
     git add {{suite}}/reports {{state}} && git commit -m "test(functional): deliver evidence" && git push {{remote}} {{branch}}
5. Tell the user once you have pushed.
`,
  scenario: "follow {{spec}}; deliver {{raw}} and {{report}}",
  withSteps: "{{command}}   (runs the steps, writes the artifacts and pushes them)",
  withoutSteps: "{{command}}   (after you have written the artifacts; checks and pushes them)",
  install:
    "No ft on PATH? Try node_modules/.bin/ft, or in a clone of ft's own repository run: npm ci && npm install -g . (the npm package named ft is unrelated).",
  handoff: ' Test commit {{commit}} and add "handoff": "{{handoff}}" to the fence.',
  driver: " The leader asks for the {{driver}} driver.",
  sandbox:
    "Only evidence from a sandbox counts here, so hand back with ft exec and not with plain git. It needs bubblewrap.\n",
  signed:
    "Only evidence that is signed by a key in {{signers}} counts here. Name yours with: git config user.signingKey <its file>. ft then signs. With plain git, commit with: git -c gpg.format=ssh commit -S\n",
};

const fr: PromptText = {
  template: `Tu es l'exécutant d'un test fonctionnel à l'aveugle.

Dépôt : {{repository}}
Branche : {{branch}}

1. Mets la branche à jour : git fetch {{remote}} && git switch {{branch}} && git pull --ff-only {{remote}} {{branch}}
2. N'ouvre AUCUN fichier expected.md ni aucun verdict, par aucun moyen : ni recherche, ni git log -p, ni git show. Ils contiennent les critères, et les connaître fausserait tes preuves. Ne modifie rien dans {{suite}}/scenarios.
3. Lance le vrai système comme chaque spec le demande, et consigne ce que tu observes, même si cela semble faux :
{{scenarios}}
4. Rends la main de l'une de ces deux façons.
   Avec ft :
{{commands}}
     {{install}}
   Avec git seul :
     Rédige le fichier brut (la sortie du système lui-même, en JSON) et le rapport (un bref récit, puis le bloc json de la spec, complété).{{handoffNote}}
     Dans {{state}}, passe chacune de ces lignes à done et, après la dernière, holder à leading.
     git add {{suite}}/reports {{state}} && git commit -m "test(functional): deliver evidence" && git push {{remote}} {{branch}}
5. Signale à l'utilisateur que tu as poussé.
`,
  scenario: "suis {{spec}} ; livre {{raw}} et {{report}}",
  withSteps: "{{command}}   (exécute les étapes, écrit les artefacts et les pousse)",
  withoutSteps: "{{command}}   (une fois les artefacts écrits ; les vérifie et les pousse)",
  install:
    "Pas de ft dans le PATH ? Essaie node_modules/.bin/ft, ou lance dans un clone du dépôt de ft : npm ci && npm install -g . (le paquet npm nommé ft est sans rapport).",
  handoff: ' Teste le commit {{commit}} et ajoute "handoff": "{{handoff}}" au bloc.',
  driver: " Le meneur demande le pilote {{driver}}.",
  sandbox:
    "Seules les preuves issues d'un bac à sable comptent ici : rends la main avec ft exec, et non avec git seul. Il faut bubblewrap.\n",
  signed:
    "Seules les preuves signées par une clé de {{signers}} comptent ici. Indique la tienne avec : git config user.signingKey <son fichier>. ft signe alors. Avec git seul, valide avec : git -c gpg.format=ssh commit -S\n",
};

export const PROMPT_TEXTS = new Map(Object.entries({ en, fr }));

export interface PromptFacts {
  rows: { slug: string; hasSteps: boolean; rawNames: string[] }[];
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
export function renderPrompt({ side, tree }: Snapshot, { rows, handoff, install, lang }: PromptFacts): string {
  const { suite, checkout } = side;
  const { layout } = suite;
  const text = chooseText(side, lang);
  const commandLine = (verb: string, hasSteps: boolean, wording: string) => {
    const slugs = rows.filter((row) => row.hasSteps === hasSteps).map(({ slug }) => slug);
    const words = hasSteps && handoff && slugs.length > 1 && slugs.length === handoff.rows.length ? ["all"] : slugs;
    const flags = [
      ...(hasSteps && handoff?.driver ? ["--driver", handoff.driver] : []),
      ...(handoff?.sandbox ? ["--sandbox", ...(hasSteps ? [] : ["--with", "claude"])] : []),
    ];
    return slugs.length ? [`     ${fill(wording, { command: ftCommand(suite, verb, ...words, ...flags) })}`] : [];
  };
  const scenarioLine = ({ slug, rawNames }: PromptFacts["rows"][number]) => {
    const raw = rawNames.map((name) => layout.raw(slug, name)).join(", ");
    return `   - ${slug}: ${fill(text.scenario, { spec: layout.spec(slug), raw, report: layout.report(slug) })}`;
  };
  const recorded = { handoff: handoff?.id ?? "", commit: handoff?.commit ?? "", driver: handoff?.driver ?? "" };
  const values = {
    repository: remoteAddress(checkout),
    remote: shellWord(checkout.remote),
    branch: shellWord(checkout.branch),
    suite: shellWord(suite.name),
    state: shellWord(layout.state),
    slugs: rows.map(({ slug }) => slug).join(" "),
    scenarios: rows.map(scenarioLine).join("\n"),
    commands: [
      ...commandLine("exec", true, text.withSteps),
      ...(handoff?.sandbox
        ? commandLine("exec", false, text.withSteps)
        : commandLine("submit", false, text.withoutSteps)),
    ].join("\n"),
    install: install ?? text.install,
    ...recorded,
    handoffNote: handoff ? fill(text.handoff + (handoff.driver ? text.driver : ""), recorded) : "",
  };
  const signed = tree.has(layout.signers) ? fill(text.signed, { signers: layout.signers }) : "";
  const demands = (handoff?.sandbox ? text.sandbox : "") + signed;
  return fill(text.template, values, text.file) + (demands && `\n${demands}`);
}
