import type { Checkout } from "./checkout.ts";
import { refuseFiltered } from "./filters.ts";
import { GitFailure, gitText } from "./run.ts";

export interface Change {
  message: string;
  /** New content by path; null removes the file. */
  files: Map<string, string | Buffer | null>;
  /** With the user's SSH key, whether or not git is set to sign. */
  signed?: boolean;
}

const SCRATCH_REF = "refs/ft/outgoing";

const data = (content: string | Buffer) => [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
const quoted = (path: string) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

async function identity(repo: Checkout, role: string): Promise<string> {
  const own = `ft <ft@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  if (repo.unshared) return own;
  try {
    return await gitText(repo, ["var", `GIT_${role}_IDENT`]);
  } catch (error) {
    // A fresh CI machine has no identity, and should not need one to deliver evidence.
    if (error instanceof GitFailure) return own;
    throw error;
  }
}

function asVariables(role: string, identity = ""): Record<string, string> {
  const [name = "", email = ""] = identity.split(/ <|>/);
  return { [`GIT_${role}_NAME`]: name, [`GIT_${role}_EMAIL`]: email };
}

/**
 * Makes a commit on `parent` that holds exactly this change, in one process however many files it has.
 * No ref, index or working file is touched, so the user's own work cannot get in, and a kill loses nothing.
 */
export async function createCommit(repo: Checkout, parent: string, change: Change): Promise<string> {
  const { config, context } = repo;
  const differ = [...Object.keys(context.env), ...config.keys()].some((name) =>
    /^(GIT_)?(author|committer)[._]/i.test(name),
  );
  const roles = differ ? ["AUTHOR", "COMMITTER"] : ["AUTHOR"];
  const written = [...change.files].flatMap(([path, content]) => (content === null ? [] : [path]));
  const [[author, committer = author]] = await Promise.all([
    Promise.all(roles.map((role) => identity(repo, role))),
    refuseFiltered(repo, written),
  ]);
  const parts = [
    `commit ${SCRATCH_REF}\nmark :1\nauthor ${author}\ncommitter ${committer}\n`,
    ...data(`${change.message}\n`),
    `from ${parent}\n`,
    ...[...change.files].flatMap(([path, content]) =>
      content === null ? [`D ${quoted(path)}\n`] : [`M 100644 inline ${quoted(path)}\n`, ...data(content)],
    ),
    // Resetting the ref to nothing keeps it from being written.
    `\nget-mark :1\nreset ${SCRATCH_REF}\n\ndone\n`,
  ];
  const input = Buffer.concat(parts.map((part) => (typeof part === "string" ? Buffer.from(part) : part)));
  const commit = await gitText(repo, ["fast-import", "--quiet", "--done"], { input });
  if (!change.signed && !/^(true|yes|on|1)$/i.test(config.get("commit.gpgsign") ?? "")) return commit;
  return gitText(repo, ["commit-tree", "-S", "-p", parent, `${commit}^{tree}`], {
    input: change.message,
    env: { ...asVariables("AUTHOR", author), ...asVariables("COMMITTER", committer) },
    config: change.signed ? { "gpg.format": "ssh" } : {},
  });
}
