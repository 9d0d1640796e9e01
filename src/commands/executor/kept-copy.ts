import { cpSync, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { frozenFor, type Layout } from "../../core/formats/layout.ts";
import type { Tree } from "../../git/objects.ts";
import type { KeptSetUp } from "../../runner/run-job.ts";
import type { Context } from "../../util/context.ts";
import { createTempFolder, type TempFolder } from "../../util/temp-folder.ts";

/** A copy of the project that outlasts its run, so that the next one need not set it up again. */
export class KeptCopy implements KeptSetUp {
  setUp: KeptSetUp["setUp"];
  private folder: TempFolder | undefined;
  private code: string | undefined;
  private suiteFiles: string[] = [];

  constructor(private readonly context: Context) {}

  /** Gives the copy's root. The first export becomes the copy, and a later one of the same code only renews the suite's files. */
  take(exported: string, layout: Layout, tree: Tree): string {
    const { scenarios, fixtures, config } = layout;
    const isCode = (path: string) => !frozenFor(path, layout) && ![layout.state, layout.seals].includes(path);
    const code = JSON.stringify([...tree].filter(([path, { mode }]) => mode !== "040000" && isCode(path)));
    if (code !== this.code) this.discard();
    this.code = code;
    const parts = [scenarios, fixtures, config].filter((path) => existsSync(join(exported, path)));
    const files = [scenarios, fixtures].flatMap((part) =>
      globSync("**", { cwd: join(exported, part), dot: true, followSymbolicLinks: false }).map((path) =>
        join(part, path),
      ),
    );
    const isFirst = !this.folder;
    this.folder ??= createTempFolder(this.context, "copy");
    const root = join(this.folder.path, "project");
    if (isFirst) renameSync(exported, root);
    else {
      // What the set-up wrote there stays.
      for (const path of [...this.suiteFiles, config]) rmSync(join(root, path), { force: true });
      for (const part of parts)
        cpSync(join(exported, part), join(root, part), { recursive: true, verbatimSymlinks: true });
    }
    this.suiteFiles = files;
    return root;
  }

  discard(): void {
    this.setUp?.close();
    this.folder?.remove();
    this.setUp = this.folder = undefined;
  }
}
