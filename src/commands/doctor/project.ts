import { existsSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import type { Config } from "../../core/formats/config.ts";
import type { Command } from "../../core/formats/values.ts";
import { readAgentCommand } from "../../runner/drivers/agent-command.ts";
import { hostEnvironment } from "../../runner/process/environment.ts";
import { commandText } from "../../runner/scenario/command.ts";
import { expand } from "../../runner/scenario/variables.ts";
import { ignoredPaths } from "../../suite/ignored.ts";
import { keyFile } from "../../suite/key-file.ts";
import { findIdentities } from "../../suite/keys.ts";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { environmentFailed } from "../../util/errors.ts";
import { findProgram } from "../../util/files.ts";
import { PACKAGE_ROOT } from "../../util/package.ts";
import { listed, plural } from "../../util/text.ts";
import { differingSkillFiles, HOW_TO_REPLACE_SKILL, SKILL_FOLDER } from "../setup/guidance.ts";
import { readCommandLine } from "../setup/mcp/command-line.ts";

const SHELL_WORD = /^(cd|exec|export|set|if|for|while|case|source|\.|\{|\[|:)$|\$/;

const wordsOf = (command: Command) => (typeof command === "string" ? readCommandLine(command).words : command);

function requireProgram({ env }: Context, [program = ""]: string[], place = "the command in ft.yaml"): void {
  if (!program || program.includes("/") || SHELL_WORD.test(program) || findProgram(env, program)) return;
  throw environmentFailed(`${program} is not on PATH`, `Install it, or correct ${place}.`);
}

export function checkSetup(context: Context, { setup }: Config): string {
  for (const command of setup) requireProgram(context, wordsOf(command));
  return `the programs of ${plural(setup.length, "command")} are on PATH (not run)`;
}

/** Gives the command as text. A file may be missing only if a set-up command can make it. */
export async function checkTarget(suite: Suite, config: Config, command: Command): Promise<string> {
  const folders: Record<string, string> = {
    project: suite.root,
    suite: join(suite.root, suite.name),
    ft: PACKAGE_ROOT,
  };
  const words = wordsOf(command);
  requireProgram(suite.context, words, "the command, in ft.yaml or with --agent");
  for (const [index, word] of words.entries()) {
    const path = expand(word, (name) => folders[name]);
    const inProject = /^\$\{(project|suite)\}/.test(word);
    const looksLikeFile = index === 0 ? word.includes("/") : /^[^-].*\.\w+$/.test(word);
    if (!isAbsolute(path) && looksLikeFile && existsSync(join(suite.root, word))) {
      throw environmentFailed(
        `${word} is relative, and a target starts in an empty folder`,
        `Write \${project}/${word}.`,
      );
    }
    if (!isAbsolute(path) || path.includes("${") || !looksLikeFile || (inProject && config.setup.length)) continue;
    const build = "Correct the path, or list the commands that build it under `setup:` in ft.yaml.";
    if (!existsSync(path)) throw environmentFailed(`${word} does not exist`, build);
    if (inProject && (await ignoredPaths(suite, [relative(suite.root, path)])).length) {
      throw environmentFailed(`git ignores ${word}, so a run's copy of the project lacks it`, build);
    }
  }
  return commandText(command);
}

/** Unlike a target's command, that of --agent may name files from the current folder or the repository's root. */
export function checkAgentCommand({ context, root }: Suite, command: string): string {
  const [program = ""] = readAgentCommand(command, [context.cwd, root], () => undefined, context.env).argv;
  requireProgram(context, [program], "--agent");
  if (!program.includes("/") || command.includes("$") || existsSync(program)) return command;
  throw environmentFailed(`${program} does not exist`, "Correct --agent.");
}

export function checkVariables(suite: Suite, { env }: Config): string {
  const host = hostEnvironment(suite.context, suite.root, suite.name);
  const unset = env.filter((name) => !host[name]);
  if (!unset.length) return `set: ${listed(env)}`;
  throw environmentFailed(`not set: ${listed(unset)}`, "Set each in the environment or in .env, where scenarios run.");
}

export function checkSkill(suite: Suite): string {
  const read = (path: string) => readSuiteFile(suite, path);
  if (!read(`${SKILL_FOLDER}/SKILL.md`)) {
    throw environmentFailed("not in this repository", "Run `ft init`, unless you use ft's plugin.");
  }
  if (differingSkillFiles(read).length) throw environmentFailed("it differs from this ft's", HOW_TO_REPLACE_SKILL);
  return SKILL_FOLDER;
}

export function checkKey(context: Context): string {
  if (findIdentities(context).length) return "a private key is at hand";
  const nextStep = `A leader needs it in FT_AGE_KEY or ${keyFile(context)}. An executor should not have it.`;
  throw environmentFailed("the suite is sealed, and there is no private key", nextStep);
}
