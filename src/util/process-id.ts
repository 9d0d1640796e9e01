import { codeOf } from "./errors.ts";
import { readIfPresent } from "./files.ts";

/** Names a running process, with its start time where the system tells it, since ids are reused. */
export function signatureOf(pid: number): string | undefined {
  try {
    process.kill(pid, 0);
    const [state, ...fields] = readIfPresent(`/proc/${pid}/stat`)?.toString().split(") ").at(-1)?.split(" ") ?? [];
    return state === "Z" ? undefined : `${pid} ${fields[18] ?? ""}`;
  } catch (error) {
    if (codeOf(error) === "ESRCH") return undefined;
    if (codeOf(error) === "EPERM") return `${pid} `;
    throw error;
  }
}
