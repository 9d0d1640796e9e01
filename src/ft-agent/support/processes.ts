/** A negative id names a process group. */
export function signalIfRunning(pid: number, signal: string): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It ended by itself in the meantime.
  }
}
