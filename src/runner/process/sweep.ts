import type { Context } from "../../util/context.ts";
import { eraseFolder, findAbandonedFolders } from "../../util/temp-folder.ts";
import { plural } from "../../util/text.ts";
import { killLeftBy } from "./clean-up.ts";

/** Ends the processes and removes the temporary folders of any ft that was killed before it could. */
export function sweepAbandoned(context: Context): void {
  const folders = findAbandonedFolders();
  if (!folders.length) return;
  for (const ownerId of new Set(folders.map(({ ownerId }) => ownerId))) killLeftBy(ownerId);
  for (const { path } of folders) eraseFolder(path);
  context.notice(`Cleaned up after an ft that was killed: ${plural(folders.length, "temporary folder")}.`);
}
