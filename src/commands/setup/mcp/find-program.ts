import { constants } from "node:fs";
import { delimiter, join } from "node:path";
import type { Environment } from "../../../util/context.ts";
import { isFileWith } from "../../../util/files.ts";

/** The file that PATH gives for a program's name. */
export function findProgram(env: Environment, name: string): string | undefined {
  const endings = ["", ...(env.PATHEXT?.split(delimiter) ?? [])];
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders
    .flatMap((folder) => endings.map((ending) => join(folder, name + ending)))
    .find((path) => isFileWith(constants.X_OK, path));
}
