import { spawnSync } from "node:child_process";
import { environmentFailed } from "../support/errors.ts";
import { shellWord } from "../support/words.ts";

/** Waits for the user's editor. As in git, the variable may hold arguments. */
export function editFiles(paths: string[]): void {
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";
  // The editor draws on stderr, so that stdout holds only ft's result.
  const { status } = spawnSync(`${editor} ${paths.map(shellWord).join(" ")}`, { shell: true, stdio: [0, 2, 2] });
  if (status === 0) return;
  throw environmentFailed(
    `the editor (${editor}) failed, so nothing was sealed`,
    `The draft is kept in ${paths.join(", ")}. Set EDITOR, or edit it and run \`ft seal\`.`,
  );
}
