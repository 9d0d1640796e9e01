import { linkSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, environmentFailed } from "../util/errors.ts";
import { readIfPresent } from "../util/files.ts";
import { signatureOf } from "../util/process-id.ts";
import { type Checkout, trackingRef } from "./checkout.ts";

const PATIENCE_MS = 60_000;
const HEARTBEAT_MS = 1000;

const modifiedAt = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs;

/** Git's own lock files outlive a killed git. Only those made while the dead ft was alive can be its own. */
async function clearGitLocks(checkout: Checkout, from: number, until: number): Promise<void> {
  const { gitDir, commonDir, branch } = checkout;
  const paths = [
    ...["index", "HEAD", "ORIG_HEAD"].map((name) => join(gitDir, `${name}.lock`)),
    ...["shallow", `refs/heads/${branch}`, trackingRef(checkout)].map((name) => join(commonDir, `${name}.lock`)),
  ];
  const leftBehind = () => paths.filter((path) => (modifiedAt(path) ?? 0) >= from && (modifiedAt(path) ?? 0) <= until);
  // Its git may still be running, and will then remove them itself.
  for (let waited = 0; waited < 2000 && leftBehind().length; waited += 50) await sleep(50);
  for (const path of leftBehind()) rmSync(path, { force: true });
}

function tryToTake(path: string): boolean {
  // Linked into place, so that the lock never exists without its owner's name.
  const draft = `${path}.${process.pid}`;
  try {
    writeFileSync(draft, `${signatureOf(process.pid)}\n${Date.now()}`);
    linkSync(draft, path);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

async function take(checkout: Checkout, path: string): Promise<void> {
  for (const start = Date.now(); !tryToTake(path); ) {
    const content = readIfPresent(path)?.toString();
    if (content === undefined) continue;
    const [owner = "", since] = content.split("\n");
    const pid = Number.parseInt(owner, 10);
    if (!(pid > 0) || signatureOf(pid) !== owner) {
      await clearGitLocks(checkout, Number(since) - HEARTBEAT_MS, (modifiedAt(path) ?? 0) + 3 * HEARTBEAT_MS);
      if (readIfPresent(path)?.toString() === content) rmSync(path, { force: true });
    } else if (Date.now() - start > PATIENCE_MS) {
      throw environmentFailed(`another ft (process ${pid}) is working in this clone`, "Let it finish, then try again.");
    } else {
      await sleep(25, undefined, { signal: checkout.context.signal });
    }
  }
}

/** One ft at a time moves a clone. A dead process does not keep the lock. */
export async function withLock<T>(checkout: Checkout, work: () => Promise<T>): Promise<T> {
  mkdirSync(join(checkout.gitDir, "ft"), { recursive: true });
  const path = join(checkout.gitDir, "ft", "lock");
  await take(checkout, path);
  const heartbeat = setInterval(() => modifiedAt(path) && utimesSync(path, new Date(), new Date()), HEARTBEAT_MS);
  const release = () => rmSync(path, { force: true });
  const withdraw = checkout.context.onAbort(release);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    withdraw();
    release();
  }
}
