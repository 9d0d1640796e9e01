import { createHash } from "node:crypto";
import { join, resolve } from "node:path";

/** Where the agent works and where it keeps its own files. */
export class Paths {
  /** Tells this project's files from other projects' in the data folder. */
  readonly projectId: string;

  constructor(
    readonly cwd: string,
    readonly home: string,
  ) {
    this.projectId = createHash("sha256").update(cwd).digest("hex").slice(0, 16);
  }

  data(...parts: string[]): string {
    return join(this.home, ".ft-agent", ...parts);
  }

  get memory(): string {
    return this.data("projects", this.projectId, "memory");
  }

  get userSkills(): string {
    return join(this.home, ".claude", "skills");
  }

  /** The `.claude` folders. What a later one defines replaces what an earlier one does. */
  get scopes(): { name: "user" | "project"; folder: string }[] {
    return [
      { name: "user", folder: join(this.home, ".claude") },
      { name: "project", folder: join(this.cwd, ".claude") },
    ];
  }

  resolve(path: string, base = this.cwd): string {
    return path === "~" || path.startsWith("~/") ? join(this.home, path.slice(1)) : resolve(base, path);
  }
}
