import { setTimeout as sleep } from "node:timers/promises";
import { codeOfKey } from "../../core/formats/keys.ts";
import type { Sign, Target } from "../../core/formats/target.ts";
import { compilePattern } from "../../core/formats/values.ts";
import { lettersOf } from "../../model/traffic/given-words.ts";
import { StepFailure } from "../process/failure.ts";
import type { ScenarioModel } from "../scenario/model.ts";
import { AddedText, newLines } from "./added-text.ts";
import type { AgentState, Driver, Input, StartDriver } from "./driver.ts";
import { keysFor, Terminal } from "./terminal.ts";
import { Turn } from "./turn.ts";

/** How long a state must hold, since a screen passes through half-drawn ones. */
const SETTLE_MS = 80;
/** The same where nothing has shown that the work is over. The agent's processes must then be at rest as well. */
const DOUBT_MS = 300;
/** The same for a dialog that may be the one just answered, which a busy agent is slow to take down. */
const STALE_DIALOG_MS = 2000;
const REST_POLL_MS = 40;
const LONGEST_REST_WAIT_MS = 5000;
const LONGEST_LAG_MS = 3000;
/** How long a menu that the target does not know may stand before the first prompt. */
const MENU_MS = 2000;
const MENU = /^[\s│┃]*[❯›●>▶]\s*\d\.\s+\S|[([]y\/n[)\]]|\benter to (confirm|continue|select)/im;

/** How long an agent may take to save its conversation and exit. */
const LONGEST_EXIT_MS = 10_000;

const PAUSE_MS = 50;
/** An agent may show a longer text, or one of several lines, as a label. */
const LONGEST_ECHO = 200;
const TAIL = 12;

export const startScreenDriver: StartDriver = async ({ processes, program, target, model, resume }) => {
  const argv = [...program.argv, ...((resume && target.screen?.resume) || [])];
  let driver: ScreenDriver | undefined;
  const terminal = await Terminal.start(processes, { ...program, argv }, () => driver?.onOutput());
  driver = new ScreenDriver(terminal, target, model);
  return driver;
};

type View = Record<keyof Sign, string>;

function compileSigns(signs: Sign[] = []): (view: View) => boolean {
  const compiled = signs.map((sign) =>
    Object.entries(sign).map(([part, pattern]) => [part as keyof Sign, compilePattern(pattern, "m")] as const),
  );
  return (view) => compiled.some((sign) => sign.every(([part, pattern]) => pattern.test(view[part])));
}

const tailOf = (text: string) => lettersOf(text).slice(-TAIL);

/** Without timers and blinking marks. */
const wordsOf = ({ screen }: View) => screen.split("\n").flatMap((row) => row.replace(/\P{L}/gu, "") || []);

/** What the screen seems to say, and how long that must last if nothing bears it out. */
type Reading = { state: "prompt" | "question"; doubtMs: number } | { state: "busy"; why: string };

/** The sign that the agent has taken the last input. */
interface Reaction {
  missing: string;
  hasCome(view: View): boolean;
}

/** Drives an agent by its whole screen and title, together with what it asks of the model. */
class ScreenDriver implements Driver {
  readonly showsGivenWords = true;
  obstacle: string | undefined;
  private readonly settings: NonNullable<Target["screen"]>;
  private readonly shows: Record<"ready" | "busy" | "asking" | "draft", (view: View) => boolean>;
  private readonly added: AddedText;
  private readonly turn: Turn;
  private readonly closing = new AbortController();
  private view: View = { screen: "", title: "", cursor: "" };
  private reading: Reading = { state: "busy", why: "the screen was empty" };
  /** Aborts when the reading changes before it has settled. */
  private settling = new AbortController();
  private settled = false;
  private hasStarted = false;
  private menuTimer: NodeJS.Timeout | undefined;
  /** What the typing waits for, while it lasts. */
  private typing: string | undefined;
  private reaction: Reaction | undefined;
  /** The screen has shown a sign of `busy` in this turn, so the absence of one means something. */
  private sawBusy = false;
  /** The screen's letters at the last input, which may hold the same reply from an earlier turn. */
  private atInput = "";
  /** The screen on which the last input answered a dialog. */
  private answered: View | undefined;
  /** The last input stopped the agent, which may then put the message back in its input box. */
  private wasStopped = false;
  /** The output at the moment when the agent was asked to exit. Its farewell belongs to no step. */
  private lastOutput: string | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly target: Target,
    private readonly model: ScenarioModel,
  ) {
    this.settings = target.screen ?? {};
    const { ready, busy, asking, draft } = this.settings;
    this.shows = {
      ready: compileSigns(ready),
      busy: compileSigns(busy),
      asking: compileSigns(asking),
      draft: compileSigns(draft),
    };
    if (!ready?.length) this.obstacle = "the target has no `screen.ready`, so ft cannot tell when to type";
    this.added = new AddedText(terminal.screen);
    this.turn = new Turn(model.server.exchanges, target);
    terminal.screen.beforeLoss((lines) => this.added.see(lines));
  }

  get state(): AgentState {
    if (this.exitCode !== undefined) return "exited";
    this.update();
    return this.settled ? this.reading.state : "busy";
  }

  get exitCode(): number | undefined {
    return this.terminal.exitCode;
  }

  get waitingFor(): string | undefined {
    if (this.reading.state !== "busy") return undefined;
    const asked = !this.hasStarted && this.rows().find(isQuestion);
    return asked ? `it stands at what may be a first-run dialog: ${quoted(asked)}` : this.reading.why;
  }

  /** A dialog has no edges that all agents share, so this is all that the step has added and is still in view. */
  get question(): string {
    const added = new Set(this.added.peek().split("\n"));
    return this.view.screen
      .split("\n")
      .filter((line) => added.has(line))
      .join("\n");
  }

  onOutput(): void {
    const { screen } = this.terminal;
    if (!screen.isDrawing) {
      const rows = screen.visible();
      this.view = { screen: rows.join("\n"), title: screen.title, cursor: screen.cursorLine };
      this.added.see(screen.visibleLines());
      this.update();
    }
    this.model.timeline.changed();
  }

  send(input: Input): void {
    if (this.exitCode !== undefined) return;
    const asking = this.state === "question";
    if ("signal" in input) {
      this.expectChange(true);
      this.terminal.signal(input.signal);
      return;
    }
    const said = "text" in input ? input.text : "key" in input ? input.key : input.answer;
    const keys = "text" in input && !asking ? undefined : keysFor(this.target, said, "key" in input);
    if (keys && /^(approve|deny)$/.test(said) && !asking)
      throw new StepFailure("crash", `the agent showed no dialog to ${said}`);
    // The Enter at its end would approve.
    if (!keys && "text" in input && asking)
      throw new StepFailure("crash", "the agent was showing a dialog when the step had a message to type");
    this.typing = "ft was still typing";
    void (keys ? this.press(keys, asking) : this.type(said, asking))
      .finally(() => {
        this.typing = undefined;
        this.model.timeline.changed();
      })
      .catch(() => {});
  }

  peekOutput = () => this.lastOutput ?? this.added.peek();
  takeOutput = () => this.lastOutput ?? this.added.take();
  lastScreen = () => this.picture().screen.replace(/\n\s*\n/g, "\n");

  picture() {
    const { screen } = this.terminal;
    return { screen: screen.visible().join("\n").trimEnd(), title: screen.title };
  }

  async letSave(signal: AbortSignal): Promise<void> {
    await this.awaitRest(signal, () => SETTLE_MS);
    this.lastOutput = this.peekOutput();
    this.terminal.signal("SIGTERM");
    await this.model.timeline.until(() => this.exitCode !== undefined, signal, LONGEST_EXIT_MS);
  }

  close(): Promise<void> {
    this.closing.abort();
    this.settling.abort();
    clearTimeout(this.menuTimer);
    return this.terminal.close();
  }

  private pause = (ms = this.settings.pause ?? PAUSE_MS) => sleep(ms, undefined, { signal: this.closing.signal });

  private async press(keys: string[], asking: boolean): Promise<void> {
    const { deny = [], interrupt = [] } = this.settings.keys ?? {};
    const stops = [deny, interrupt, ["escape"], ["ctrl+c"]].some((one) => one.join() === keys.join());
    // A key that a new dialog ignored cannot be pressed again: it might answer the next dialog.
    if (asking) await this.pause(this.settings.dialogPause);
    // A request can reach the model before the screen knows of it, and the key would then find nothing to stop.
    else if (stops && this.turn.isOpen && this.settings.busy?.length) await this.catchUp(() => this.sawBusy);
    for (const [index, key] of keys.entries()) {
      if (index === keys.length - 1 && asking && !isMove(key)) this.expectAnswer(stops);
      else if (index === keys.length - 1) this.expectChange(stops);
      const before = wordsOf(this.view).join();
      this.terminal.write(codeOfKey(key));
      if (index === keys.length - 1) return;
      await this.pause();
      // An escape that is read together with the next key makes one other key with it.
      if (key === "escape") await this.catchUp(() => wordsOf(this.view).join() !== before);
    }
  }

  /** On a busy machine an agent lags. Waits until it shows that it no longer does, or is at rest. */
  private async catchUp(hasShown: () => boolean): Promise<void> {
    const began = performance.now();
    for (let rested = 0; !hasShown() && performance.now() - began < LONGEST_LAG_MS; await this.pause(REST_POLL_MS)) {
      rested = (await this.terminal.isComputing()) ? 0 : rested + 1;
      if (rested > 2) return;
    }
  }

  /** The text first, and Enter only once it has shown: together they would count as a paste. */
  private async type(text: string, asking: boolean): Promise<void> {
    const { givenWords, timeline } = this.model;
    givenWords.addTyped(text);
    if (this.holdsDraft()) {
      this.typing = "the input box still held the interrupted message";
      this.terminal.write(codeOfKey("ctrl+u"));
      await timeline.until(() => this.isReady(this.view), this.closing.signal);
    }
    const [before, tail] = [this.view.screen, tailOf(text)];
    const count = (screen: string) => lettersOf(screen).split(tail).length;
    const isLabel = !tail || text.length > LONGEST_ECHO || text.trimEnd().includes("\n");
    const hasShown = () => (isLabel ? this.view.screen !== before : count(this.view.screen) > count(before));
    this.typing = "the screen did not show the typed text";
    this.terminal.typeText(text);
    if (text.trim()) await timeline.until(hasShown, this.closing.signal);
    await this.pause();
    if (asking) this.expectAnswer(true);
    else if (compilePattern(this.settings.commands ?? "^[/!]|^$").test(text)) this.expectChange(false);
    else {
      const missing = "the message led to no model request; if none is due, wait for its output with `until`";
      this.expect(false, { missing, hasCome: (view) => this.turn.asked.length > 0 || this.isAsking(view) });
    }
    this.terminal.write("\r");
  }

  private expect(excuses: boolean, reaction: Reaction, answered?: View): void {
    this.answered = answered;
    this.turn.begin({ excuses });
    this.wasStopped = excuses;
    this.sawBusy = false;
    this.atInput = lettersOf(this.view.screen);
    this.reaction = reaction;
    this.update();
  }

  private expectChange(excuses: boolean): void {
    const before = JSON.stringify(this.view);
    this.expect(excuses, { missing: "the screen did not react", hasCome: (view) => JSON.stringify(view) !== before });
  }

  /** The next dialog may follow with no gap. */
  private expectAnswer(excuses: boolean): void {
    const hasCome = (view: View) => !this.isAsking(view) || this.hasMovedOn();
    this.expect(excuses, { missing: "the dialog did not close", hasCome }, this.view);
  }

  private hasMovedOn = () => !this.answered || newLines(wordsOf(this.answered), wordsOf(this.view)).length > 0;

  /** A key for a dialog that has gone would act on whatever comes next. */
  private doubtOfDialog(): number {
    if (!this.answered) return 0;
    return this.hasMovedOn() && this.turn.lastWords === undefined ? DOUBT_MS : STALE_DIALOG_MS;
  }

  /** Given words must not pass for a prompt or a dialog. They may pass for a sign of work, which ends in no OK. */
  private masked = (view: View): View => ({ ...view, screen: this.model.givenWords.mask(view.screen) });
  private isAsking = (view: View) => this.shows.asking(view) && this.shows.asking(this.masked(view));
  private isReady = (view: View) => this.shows.ready(view) && this.shows.ready(this.masked(view));
  private holdsDraft = () => this.wasStopped && this.shows.draft(this.view) && !this.isReady(this.view);

  private read(): Reading {
    const { view, turn } = this;
    const busy = (why: string): Reading => ({ state: "busy", why });
    if (this.reaction?.hasCome(view)) this.reaction = undefined;
    const works = this.shows.busy(view);
    if (works && !this.reaction) this.sawBusy = true;
    const missing = this.typing ?? this.reaction?.missing;
    if (missing) return busy(missing);
    if (this.isAsking(view)) return { state: "question", doubtMs: this.doubtOfDialog() };
    if (works) return busy("the screen showed a sign of `busy`");
    if (!this.isReady(view) && !this.holdsDraft()) return busy("the screen showed no sign of `ready`");
    if (turn.isOpen) return busy("a model request was open");
    if (turn.owesResult) return busy("a tool call had no result");
    return { state: "prompt", doubtMs: !this.settings.busy?.length || this.hasShownEnd() ? 0 : DOUBT_MS };
  }

  /** Whether the screen has caught up with the last reply, which it may be slow to show. */
  private hasShownEnd(): boolean {
    const tail = tailOf(this.turn.lastWords ?? "");
    const count = (letters: string) => letters.split(tail).length;
    return this.sawBusy && tail !== "" && count(lettersOf(this.view.screen)) > count(this.atInput);
  }

  private update(): void {
    const [earlier, reading] = [this.reading, this.read()];
    this.reading = reading;
    if (!this.hasStarted) this.watchForMenu();
    if (reading.state === earlier.state) return;
    this.settled = false;
    this.settling.abort();
    this.settling = new AbortController();
    if (reading.state !== "busy") void this.settle(this.settling.signal).catch(() => {});
  }

  /** Waits for the agent's processes to be at rest, and for that long since `began`. At 0 there is no need to. */
  private async awaitRest(signal: AbortSignal, neededMs: () => number, began = performance.now()): Promise<void> {
    for (let rested = 0; neededMs() > 0; ) {
      rested = (await this.terminal.isComputing()) ? 0 : rested + 1;
      const waited = performance.now() - began;
      const left = rested > 2 ? neededMs() - waited : REST_POLL_MS;
      if (waited > LONGEST_REST_WAIT_MS || left <= 0) break;
      await sleep(Math.min(Math.ceil(left), REST_POLL_MS), undefined, { signal });
    }
  }

  private async settle(signal: AbortSignal): Promise<void> {
    const began = performance.now();
    await sleep(SETTLE_MS, undefined, { signal });
    await this.awaitRest(signal, () => (this.reading.state === "busy" ? DOUBT_MS : this.reading.doubtMs), began);
    this.settled = true;
    if (!this.hasStarted && this.reading.state === "question" && !this.turn.asked.length) this.stopAtDialog();
    this.hasStarted = true;
    clearTimeout(this.menuTimer);
    this.model.timeline.changed();
  }

  private watchForMenu(): void {
    const shows = this.reading.state === "busy" && !this.turn.asked.length && MENU.test(this.view.screen);
    if (shows) this.menuTimer ??= setTimeout(() => this.stopAtDialog(), MENU_MS);
    else {
      clearTimeout(this.menuTimer);
      this.menuTimer = undefined;
    }
  }

  private rows = () => this.view.screen.split("\n").map((line) => line.replace(/^[\s│┃]+|[\s│┃]+$/g, ""));

  private stopAtDialog(): void {
    const asked = this.rows().find(isQuestion) ?? this.rows().find((line) => MENU.test(line)) ?? "";
    this.obstacle = `the agent stopped at a first-run dialog: ${quoted(asked)}`;
    this.model.timeline.changed();
  }
}

const isMove = (key: string) => /^(up|down|left|right|(shift\+)?tab)$/.test(key);
const isQuestion = (row: string) => /\p{L}\?(\s|$)/u.test(row);
const quoted = (question: string) =>
  `"${question.slice(0, 160)}". Give the target the \`files\` or \`env\` that settle it`;
