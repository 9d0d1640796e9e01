import { readText } from "../../core/formats/text.ts";
import { ftCommand } from "../../suite/locate.ts";
import type { Draft } from "./files/draft.ts";
import { fillTemplate, listShipped, readShipped } from "./files/shipped.ts";

export const SKILL_FOLDER = ".claude/skills/functional-testing";

/** The files of the project's skill that are not the ones that ft ships. */
export const differingSkillFiles = (read: (path: string) => Buffer | undefined): string[] =>
  listShipped(SKILL_FOLDER)
    .map((name) => `${SKILL_FOLDER}/${name}`)
    .filter((path) => {
      const bytes = read(path);
      return bytes && readText(bytes, path) !== readText(readShipped(path), path);
    });

export const HOW_TO_REPLACE_SKILL = `To take ft's, remove ${SKILL_FOLDER} and run \`ft init\` again.`;

export function addSkill(draft: Draft): void {
  if (differingSkillFiles((path) => draft.read(path)).length) {
    draft.notes.push(`Your functional-testing skill differs from ft's, and was kept. ${HOW_TO_REPLACE_SKILL}`);
    return;
  }
  for (const name of listShipped(SKILL_FOLDER)) {
    draft.add(`${SKILL_FOLDER}/${name}`, readShipped(`${SKILL_FOLDER}/${name}`));
  }
}

/** The mark lets the user reword the section without getting a second one. */
export function addAgentsSection(draft: Draft): void {
  const { suite } = draft;
  const mark = `<!-- ft: ${encodeURI(suite.name)} -->`;
  const section = fillTemplate("agents-section.md", { suite: suite.name, dir: ftCommand(suite).slice("ft".length) });
  draft.edit("AGENTS.md", (text) => {
    if (text.includes(mark)) return text;
    const gap = text && "\n\n".slice(/\n{0,2}$/.exec(text)?.[0].length);
    return `${text}${gap}${mark}\n\n${section}`;
  });
}
