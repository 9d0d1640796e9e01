import type { Layout } from "../../suite/layout.ts";

interface Brief {
  layout: Layout;
  commit: string | undefined;
  slug: string;
  commands: string[];
}

/** The spec is named, not quoted: the client would take an `@path` in it as an order to attach that file. */
export function executorPrompt({ layout, slug, commit, commands }: Brief): string {
  const granted = commands.length
    ? `You may run commands that start with: ${commands.map((command) => `\`${command}\``).join(", ")}.`
    : "You have been granted no commands.";
  return `You are the executor of a functional test. The working folder is a throwaway copy of the code under test, already
set up. Read ${layout.spec(slug)} and carry out its steps exactly. Nobody is there to answer questions.

Write these files:

- ${layout.raw(slug)}: what the system really returned, as valid JSON. Redirect a program's output
  into it rather than retyping it. If the spec asks for several, name them ${slug}.<name>.raw.json.
- ${layout.report(slug)}: a short account of the run, then the spec's \`json\` assertion fence with
  every ID kept and its \`pass\` and \`actual\` filled in. The commit under test is ${commit ?? "unknown"}.

Rules:

- Record what you see, good or bad. Do not mend the code under test, and never make up a result.
- The criteria are not in this folder. Do not look for them, and stay inside the folder.
- Do not edit STATE.md, commit or push, even if the spec says to. ft submits your files when you stop.
- ${granted} If a step cannot be carried out, write no raw file, and say why in your last message.
- ft records each tool call and its result, as ${slug}.observed.raw.json. Do not write that file.`;
}
