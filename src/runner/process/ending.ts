// A shell stands between ft and the program, and turns "killed by a signal" and "no such program" into exit codes.
// These functions read them back. docs/scenarios.md gives the rule, and what cannot be told apart.
import { constants } from "node:os";
import { basename } from "node:path";

export interface Started {
  argv: string[];
  /** The shell runs one program through `exec`, so the status is that program's own. */
  replacesShell?: boolean;
}

interface Exited {
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

const SHELL = "(?:a|ba|da|k|z)?sh";
const isShell = (program: string) => new RegExp(`^${SHELL}$`).test(basename(program));

/** Programs that run another, and exit with 128 plus the number of the signal that killed it. */
const LAUNCHERS = /^(env|nice|nohup|setsid|stdbuf|sudo|time|timeout|npm|npx|pnpm|pnpx|yarn|bunx|uv|uvx|pipx|poetry)$/;

export const passesStatusOn = (program: string): boolean => isShell(program) || LAUNCHERS.test(basename(program));

/** Signals that a program brings on itself, with a shell's words for them. */
const FAULTS: Record<string, string> = {
  SIGILL: "Illegal instruction",
  SIGTRAP: "Trace/(?:breakpoint|BPT) trap",
  SIGABRT: "Abort(?:ed| trap)",
  SIGBUS: "Bus error",
  SIGFPE: "Floating point exception",
  SIGSEGV: "Segmentation fault",
  SIGXCPU: "CPU time limit exceeded",
  SIGXFSZ: "File size limit exceeded",
  SIGSYS: "Bad system call",
};

/** Signals that come from outside. A shell says nothing of SIGINT and SIGPIPE. */
const SENT: Record<string, string> = {
  SIGHUP: "Hangup",
  SIGQUIT: "Quit",
  SIGKILL: "Killed",
  SIGUSR1: "User defined signal 1",
  SIGUSR2: "User defined signal 2",
  SIGALRM: "Alarm clock",
  SIGTERM: "Terminated",
};

export const isFault = (signal: string | undefined): boolean => signal !== undefined && signal in FAULTS;

/** The signal that a shell means by this exit code, if it has words for it. */
export const signalOfStatus = (exitCode: number): string | undefined =>
  Object.keys({ ...FAULTS, ...SENT }).find((name) => 128 + constants.signals[name as NodeJS.Signals] === exitCode);

/** dash gives the words a line of their own, and bash puts them after the process id. */
function tellsOf(signal: string, output: string): boolean {
  const words = FAULTS[signal] ?? SENT[signal];
  return new RegExp(`^${words}(?: \\(core dumped\\)|: \\d+)?$|: line \\d+: +\\d+ ${words}`, "m").test(output);
}

/** The text after `sh -c`, whether it was a shell string or written out in a list. */
function scriptOf({ argv, replacesShell }: Started): string | undefined {
  const flag = argv.findIndex((word, at) => /^-[a-z]*c[a-z]*$/.test(word) && argv.slice(0, at).some(isShell));
  return flag < 0 || replacesShell || !passesStatusOn(argv[0] ?? "") ? undefined : argv[flag + 1];
}

const isBehindLauncher = ({ argv, replacesShell }: Started) => !replacesShell && passesStatusOn(argv[0] ?? "");

const asksForStatus = (script: string | undefined, exitCode: number) =>
  new RegExp(`\\bexit +${exitCode}\\b`).test(script ?? "");

/** The signal that killed a program which ft did not start itself. */
export function hiddenSignal(started: Started, { exitCode, stdout, stderr }: Exited): string | undefined {
  if (exitCode === null) return undefined;
  const script = scriptOf(started);
  const signal = signalOfStatus(exitCode);
  if (signal) {
    if (tellsOf(signal, stderr) || tellsOf(signal, stdout)) return signal;
    // The other codes have everyday uses: git exits with 129 on a wrong flag.
    const isTelling = isFault(signal) || signal === "SIGKILL";
    if (isTelling && isBehindLauncher(started) && !asksForStatus(script, exitCode)) return signal;
  }
  if (script === undefined) return undefined;
  // Only the shell's words are left of a death early in a pipeline or a list.
  const suspects = /\b(p?kill|killall|timeout)\b/.test(script) ? FAULTS : { ...FAULTS, ...SENT };
  return Object.keys(suspects).find((name) => tellsOf(name, stderr));
}

const NO_PROGRAM = "(?:command )?not found|No such file or directory|Permission denied|[Ii]s a directory";
const COMPLAINT = new RegExp(
  `^(?:\\S*/)?(?:${SHELL}|env|nice|nohup|setsid|stdbuf|timeout): .*(?:${NO_PROGRAM})$`,
  "gm",
);

/** In these forms a complaint is about a program, and not about a redirection or `cd`. */
const ABOUT_A_PROGRAM = /: \d+: (?!cannot |can't )[^:]+: (not found|Permission denied)$|: command not found$/;

/** Why a shell or a launcher could not start a program, in its own words. */
export function whyNotStarted(started: Started, { exitCode, stdout, stderr }: Exited): string | undefined {
  const script = scriptOf(started);
  if (exitCode === 126 || exitCode === 127) {
    const isOurs = (line: string) =>
      isBehindLauncher(started) ||
      line.startsWith("/usr/bin/env: ") ||
      (started.replacesShell && /: exec: |: line \d+: \//.test(line));
    const complaint = `${stdout}\n${stderr}`.match(COMPLAINT)?.findLast(isOurs);
    if (complaint) return complaint;
    const text = started.replacesShell ? started.argv.at(-1) : script;
    if (/2>(?!&)|>.*2>&|&>/.test(text ?? "") && !asksForStatus(text, exitCode))
      return `the shell exited with code ${exitCode}, and its message was redirected`;
  }
  // A script with `||` or `if` may be trying whether a program is there.
  if (script === undefined || /\|\||\bif\b/.test(script)) return undefined;
  return stderr.match(COMPLAINT)?.find((line) => ABOUT_A_PROGRAM.test(line));
}
