import { constants } from "node:os";
import { stripVTControlCharacters } from "node:util";
import { messageOf } from "../../util/errors.ts";
import { StepFailure } from "../process/failure.ts";
import type { RunningProcess } from "../process/running-process.ts";
import { fillTemplates } from "../scenario/template.ts";
import type { AgentState, Driver, DriverInput, Input, StartDriver } from "./driver.ts";
import { SIZE } from "./screen.ts";

/** Node's own pipes are sockets, which some programs do not take for piped input. */
const THROUGH_PIPE =
  'f=$(mktemp -u) && mkfifo "$f" && exec 3<&0 || exit; { rm "$f"; cat <&3; } >"$f" 2>&- & exec "$@" <"$f" 3<&-';

export const startHeadlessDriver: StartDriver = async (given) => new HeadlessDriver(given);

/** Runs the agent once for each message, each time resuming the conversation. Its exit ends the turn. */
class HeadlessDriver implements Driver {
  state: AgentState = "prompt";
  exitCode: number | undefined;
  obstacle: string | undefined;
  readonly showsGivenWords = true;
  readonly question = "";
  readonly waitingFor = "its process had not ended";
  private resumes: boolean;
  private running: RunningProcess | undefined;
  private starting: Promise<void> | undefined;
  private wasSignalled = false;
  /** How much of each stream earlier steps have taken. */
  private taken = { stdout: 0, stderr: 0 };

  constructor(private readonly given: DriverInput) {
    this.resumes = given.resume;
  }

  send(input: Input): void {
    if (this.state === "exited") return;
    const unfit = (why: string, need: string) =>
      new StepFailure("blocked", `${why}. Start the steps with \`needs: ${need}\``);
    if ("signal" in input) {
      if (this.state !== "busy") throw new StepFailure("crash", "the agent had ended before the signal");
      this.wasSignalled = true;
      void this.starting?.then(() => this.running?.signal(input.signal));
      return;
    }
    if (!("text" in input)) throw unfit("a headless agent takes no keys", "screen");
    if (this.state === "busy") throw unfit("a headless agent takes no message while it works", "screen");
    if (this.resumes && !this.given.target.headless?.resume)
      throw unfit("a second message needs the target's `headless.resume`", "resume");
    Object.assign(this, { state: "busy", exitCode: undefined, running: undefined, wasSignalled: false });
    this.taken = { stdout: 0, stderr: 0 };
    this.starting = this.invoke(input.text).catch((error) => {
      this.obstacle = `${messageOf(error)}; install it, or check the target in ft.yaml, or --agent`;
      this.given.model.timeline.changed();
    });
  }

  peekOutput = () => this.printed(this.taken);

  takeOutput(): string {
    const output = this.peekOutput();
    const { stdout = "", stderr = "" } = this.running?.evidence() ?? {};
    this.taken = { stdout: stdout.length, stderr: stderr.length };
    return output;
  }

  /** A usage text may follow the complaint, or come before it, so both ends are kept. */
  lastScreen(): string {
    const lines = this.printed({ stdout: 0, stderr: 0 }).split("\n");
    const half = SIZE.rows / 2;
    const kept = lines.length > SIZE.rows ? [...lines.slice(0, half), "…", ...lines.slice(-half)] : lines;
    return kept.map((line) => (line.length > 1000 ? `${line.slice(0, 1000).replace(/\S*$/, "")}…` : line)).join("\n");
  }

  picture = () => ({ screen: this.lastScreen() });

  async close(): Promise<void> {
    await this.starting;
    this.running?.kill();
    await this.running?.ended;
  }

  private printed(from: typeof this.taken): string {
    const { stdout = "", stderr = "" } = this.running?.evidence() ?? {};
    const parts = [stdout.slice(from.stdout), stderr.slice(from.stderr)].map((text) => text.trimEnd());
    return stripVTControlCharacters(parts.filter(Boolean).join("\n"));
  }

  private async invoke(message: string): Promise<void> {
    const { processes, program, target, model } = this.given;
    const { resume = [], message: template } = target.headless ?? {};
    const argv = [...program.argv, ...(this.resumes ? resume : []), ...fillTemplates(template ?? [], { message })];
    const exchanges = model.server.exchanges.length;
    this.resumes = true;
    model.givenWords.addTyped(message);
    const running = await processes.start({
      ...program,
      argv: template ? argv : ["/bin/sh", "-c", THROUGH_PIPE, "sh", ...argv],
    });
    this.running = running;
    for (const stream of [running.child.stdout, running.child.stderr])
      stream.on("data", () => model.timeline.changed());
    running.child.stdin.end(template ? undefined : message);
    void running.ended.then(() => {
      const { exitCode, signal } = running.evidence();
      this.exitCode = exitCode ?? 128 + constants.signals[(signal ?? "SIGKILL") as NodeJS.Signals];
      // A failure before any request, such as a rejected flag, is no answer to the message.
      const failed = signal || (exitCode !== 0 && model.server.exchanges.length === exchanges);
      this.state = failed && !this.wasSignalled ? "exited" : "prompt";
      model.timeline.changed();
    });
  }
}
