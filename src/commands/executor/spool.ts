import { rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Side } from "../../remote/snapshot.ts";
import type { Artifacts } from "../../runner/scenario/job.ts";
import { readIfPresent, writeAtomically } from "../../util/files.ts";
import type { Submission } from "./deliver.ts";

interface Manifest {
  /** What was run. Artifacts are reused only for the same. */
  signature: string;
  names: string[];
}

/** Finished scenarios wait here, inside `.git`, until they are pushed: a kill or a refused push loses none. */
export class Spool {
  constructor(private readonly side: Side) {}

  folderOf(runKey: string, slug: string): string {
    return join(this.side.checkout.gitDir, "ft", "spool", runKey, slug);
  }

  private submission(runKey: string, slug: string, files: [string, Buffer][]): Submission {
    const { reports } = this.side.suite.layout;
    return { slug, runKey, files: new Map(files.map(([name, bytes]) => [`${reports}/${name}`, bytes])) };
  }

  keep(runKey: string, signature: string, { slug, files, outcome }: Artifacts): Submission {
    const folder = this.folderOf(runKey, slug);
    rmSync(join(folder, "manifest.json"), { force: true });
    for (const [name, text] of Object.entries(files)) writeAtomically(join(folder, name), text);
    // A run that could not start is not finished: once its cause is mended it must be tried again.
    const manifest: Manifest = { signature: outcome.status === "blocked" ? "" : signature, names: Object.keys(files) };
    writeAtomically(join(folder, "manifest.json"), JSON.stringify(manifest));
    return this.submission(
      runKey,
      slug,
      Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]),
    );
  }

  /** Without a `signature`, it finds the artifacts whatever settings they were made with. */
  find(runKey: string, slug: string, signature?: string): Submission | undefined {
    const folder = this.folderOf(runKey, slug);
    const manifest: Manifest | null = JSON.parse(readIfPresent(join(folder, "manifest.json"))?.toString() || "null");
    if (!manifest || (signature !== undefined && manifest.signature !== signature)) return undefined;
    const files = manifest.names.map((name) => [name, readIfPresent(join(folder, name))] as const);
    return files.every((file): file is [string, Buffer] => Boolean(file[1]))
      ? this.submission(runKey, slug, files)
      : undefined;
  }

  discard({ runKey, slug }: Submission): void {
    const folder = this.folderOf(runKey, slug);
    rmSync(folder, { recursive: true, force: true });
    try {
      rmdirSync(dirname(folder));
    } catch {
      // Other scenarios of the run are still waiting in it.
    }
  }
}
