import { MEANINGS, type Meaning, type Target } from "../../core/formats/target.ts";
import { StepFailure } from "../process/failure.ts";
import type { Launcher, Pty } from "../process/launcher.ts";
import type { Processes, Program } from "../process/processes.ts";
import { Screen, SIZE } from "./screen.ts";

// A pty that closes with its program can lose the last output. So a shell holds it open, and reports the program's
// pid and exit status in the stream itself, as escape sequences that arrive in order with the output.
const REPORT = 7770;
const report = (name: string, value: string) => `printf "\\033]${REPORT};${name}=%s\\007" ${value}`;
const HOLDER = [
  "trap : INT QUIT",
  `/bin/sh -c '${report("pid", "$$")}; exec "$@"' sh "$@"`,
  report("exit", "$?"),
  "exec /bin/sleep 86400",
].join("\n");

/** Characters that may wait for the emulator before the program is made to wait too. */
const MAX_BACKLOG = 256 * 1024;

/** A program on a real pseudo-terminal, in a process group of its own. */
export class Terminal {
  readonly screen = new Screen();
  /** As a shell gives it: 128 plus the number, after a signal. */
  exitCode: number | undefined;
  private pid: number | undefined;
  private backlog = 0;
  private readonly closed: Promise<unknown>;

  static async start(processes: Processes, program: Program, onChange: () => void): Promise<Terminal> {
    const argv = ["/bin/sh", "-c", HOLDER, "sh", ...program.argv];
    const { pty, launcher, kill } = await processes.startOnTerminal({ ...program, argv }, SIZE);
    return new Terminal(pty, launcher, kill, onChange);
  }

  private constructor(
    private readonly pty: Pty,
    private readonly launcher: Launcher,
    private readonly kill: () => void,
    onChange: () => void,
  ) {
    const { emulator } = this.screen;
    emulator.parser.registerOscHandler(REPORT, (text) => {
      const [name, value] = text.split("=");
      if (name === "pid") this.pid ??= Number(value);
      else this.exitCode ??= Number(value);
      return true;
    });
    emulator.onData((answer) => this.pty.write(answer));
    this.pty.onData((data) => {
      this.backlog += data.length;
      if (this.backlog > MAX_BACKLOG) this.pty.pause();
      // A line is looked at before a carriage return lets a spinner draw over it.
      for (const piece of data.split(/(?=\r[^\r\n])/)) {
        emulator.write(piece, () => {
          this.backlog -= piece.length;
          if (this.backlog === 0) this.pty.resume();
          onChange();
        });
      }
    });
    this.closed = new Promise((resolve) =>
      this.pty.onExit(({ exitCode, signal }) =>
        emulator.write("", () => {
          this.exitCode ??= signal ? 128 + signal : exitCode;
          onChange();
          resolve(undefined);
        }),
      ),
    );
  }

  write(keys: string): void {
    this.pty.write(keys);
  }

  /** Several lines go as a paste, where the program has asked for pastes to be marked. */
  typeText(text: string): void {
    const keys = text.replace(/\n$/, "").replaceAll("\n", "\r");
    const marked = keys.includes("\r") && this.screen.emulator.modes.bracketedPasteMode;
    this.write(marked ? `\x1b[200~${keys}\x1b[201~` : keys);
  }

  /** Whether the program, or one that it started, has work to do this instant. */
  isComputing = (): Promise<boolean> => this.launcher.isAnyThreadRunning(this.pty.pid);

  /** To the program alone, as `kill` would send it. */
  signal(name: NodeJS.Signals): void {
    if (this.pid) this.launcher.signal(this.pid, name);
  }

  async close(): Promise<void> {
    this.kill();
    await this.closed;
  }
}

/** The keys that a word stands for: the target's for a meaning such as `approve`. Undefined for a text to type. */
export function keysFor({ screen }: Target, word: string, isKey: boolean): string[] | undefined {
  if (!MEANINGS.includes(word as Meaning)) return isKey ? [word] : undefined;
  const keys = screen?.keys?.[word as Meaning];
  if (keys || (!isKey && !screen)) return keys;
  throw new StepFailure("blocked", `the target has no keys to ${word}. Give them under \`screen.keys\``);
}
