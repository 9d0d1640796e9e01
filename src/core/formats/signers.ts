// A suite's `allowed_signers`, in the format that git and ssh-keygen read.
import { FileError } from "../../util/errors.ts";
import { readText, refuseConflictMarkers } from "./text.ts";

/** A key of this name signs handoffs, verdicts and changes to the list. It needs another name as well to deliver evidence. */
const LEADER = "leader";

export type Role = "leader" | "executor";

const KEY = /(^|\s)(ssh|ecdsa|sk)-\S+\s+AAAA[A-Za-z\d+/]+=*(\s|$)/;
const NEXT_STEP = "Write each line as a name and then a public key, as in: ci ssh-ed25519 AAAA…";

/** The list's lines for each role, ready for git. */
export function parseSigners(bytes: Buffer, file: string): Record<Role, string> {
  const text = readText(bytes, file);
  refuseConflictMarkers(text, file);
  const lists = { leader: "", executor: "" };
  for (const [index, line] of text.split("\n").entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, quoted, bare = "", rest = ""] = /^\s*(?:"([^"]+)"|(\S+))\s+(.*?)\s*$/.exec(line) ?? [];
    if (!KEY.test(rest))
      throw new FileError(file, index + 1, KEY.test(line) ? "has a key with no name" : "has no public key", NEXT_STEP);
    for (const name of (quoted ?? bare).split(",").filter(Boolean))
      lists[name === LEADER ? "leader" : "executor"] += `"${name}" ${rest}\n`;
  }
  if (!lists.executor) throw new FileError(file, undefined, "names no executor, so nobody could deliver", NEXT_STEP);
  return lists;
}
