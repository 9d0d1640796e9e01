// One running sandbox, as a launcher and a network. bubblewrap makes it, and helper.ts acts for ft inside it.
import { type ChildProcess, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { connect, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { pipeline, Readable, Writable } from "node:stream";
import type { Context } from "../../util/context.ts";
import type { Network } from "../../util/loopback.ts";
import { PACKAGE_ROOT } from "../../util/package.ts";
import { killOnce, killProcessGroup } from "../process/clean-up.ts";
import { StepFailure } from "../process/failure.ts";
import type { Child, Launcher, Pty } from "../process/launcher.ts";
import type { Calls, ProcessEvent, Report } from "./messages.ts";

const HELPER = join(PACKAGE_ROOT, "dist", "sandbox", "helper.cjs");

/** Without it root cannot make a user namespace, as an agent with a sandbox of its own does. Any other user can. */
const FOR_NESTING = process.getuid?.() === 0 ? ["--cap-add", "CAP_SETFCAP"] : [];

export const CONFINING = [
  ...["--unshare-all", "--die-with-parent", "--new-session", "--chdir", "/"],
  ...["--cap-drop", "ALL", ...FOR_NESTING],
];

export interface SandboxPlan {
  bubblewrap: string;
  mounts: string[];
  network: boolean;
  /** Ports of the machine's loopback, which get the same numbers inside. */
  ports: number[];
}

const KILLED: ProcessEvent[] = [
  { type: "stdout", data: null },
  { type: "stderr", data: null },
  { type: "exit", exitCode: null, signal: "SIGKILL" },
];

export class Sandbox {
  private readonly bwrap: ChildProcess;
  private readonly kill: () => void;
  private readonly closed: Promise<unknown>;
  private readonly forwarding: Promise<unknown>;
  private readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  private readonly listeners = new Map<number, (event: ProcessEvent) => void>();
  private readonly forwarders: Server[] = [];
  private lastId = 0;
  private isClosing = false;
  private ended: StepFailure | undefined;

  /** `onLost` is told if it ends before it is closed. Its processes then die of that, and not of the system's fault. */
  constructor(context: Context, plan: SandboxPlan, onLost: (message: string) => void) {
    const network = plan.network ? ["--share-net"] : [];
    // Its environment can be read from inside, so it has none.
    this.bwrap = spawn(plan.bubblewrap, [...CONFINING, ...network, ...plan.mounts, process.execPath, HELPER], {
      env: {},
      stdio: ["ignore", "ignore", "pipe", "ipc"],
      serialization: "advanced",
      detached: true,
    });
    // Node lets go of the channel after a write that had to wait, and ft could then end before the sandbox has.
    this.bwrap.channel?.ref();
    let said = "";
    this.bwrap.on("error", (error) => (said ||= error.message));
    this.bwrap.stderr?.on("data", (chunk) => (said = `${said}${chunk}`.slice(0, 500)));
    // One at a time, so that whoever awaits an answer has acted on it before the next report.
    this.bwrap.on("message", (report: Report, handle) => setImmediate(() => this.take(report, handle)));
    this.closed = new Promise((resolve) => this.bwrap.once("close", () => setImmediate(resolve))).then(() => {
      this.ended = new StepFailure("blocked", `the sandbox ended too soon: ${said.trim() || "it was killed"}`);
      if (!this.isClosing) onLost(this.ended.message);
      for (const { reject } of this.waiting.values()) reject(this.ended);
      for (const listen of this.listeners.values()) for (const event of KILLED) listen(event);
    });
    this.kill = killOnce(context, () => {
      this.isClosing = true;
      if (this.bwrap.pid && !this.ended) killProcessGroup(this.bwrap.pid);
      for (const server of this.forwarders) server.close();
    }).kill;
    this.forwarding = Promise.all((plan.network ? [] : plan.ports).map((port) => this.forward(port)));
    this.forwarding.catch(() => {});
  }

  readonly launcher: Launcher = {
    withPipes: async (launch) => {
      await this.forwarding;
      const id = ++this.lastId;
      const child = this.childFor(id);
      return Object.assign(child, { pid: await this.call("withPipes", [launch], id) });
    },
    onTerminal: async (launch, size) => {
      await this.forwarding;
      const id = ++this.lastId;
      const pty = this.ptyFor(id);
      return Object.assign(pty, { pid: await this.call("onTerminal", [launch, size], id) });
    },
    signal: (pid, name) => this.tell("signal", pid, name),
    signalGroup: (pid, name) => {
      if (name) this.tell("signalGroup", pid, name);
      return true;
    },
    killGroup: (pid) => this.tell("killGroup", pid),
    killMarked: (mark) => this.tell("killMarked", mark),
    isGroupBusy: (pid) => this.call("isGroupBusy", [pid]).catch(() => false),
    isAnyThreadRunning: (group) => this.call("isAnyThreadRunning", [group]).catch(() => false),
  };

  readonly network: Network = {
    listen: async (server, port = 0) => {
      if (!port) await this.forwarding;
      await once(server.listen((await this.call("listen", [port])) as Server), "listening");
    },
    connect: (host, port) => this.call("connect", [host, port]) as Promise<Socket>,
  };

  /** Kills all that is in it at once. The promise settles when that is done. */
  close(): Promise<unknown> {
    this.kill();
    return this.closed;
  }

  private call<Name extends keyof Calls>(name: Name, args: Parameters<Calls[Name]>, id = ++this.lastId) {
    return new Promise<ReturnType<Calls[Name]>>((resolve, reject) => {
      if (this.ended) return reject(this.ended);
      this.waiting.set(id, { resolve, reject });
      // If it cannot be sent, the sandbox has ended, which rejects every call.
      this.bwrap.send({ id, name, args }, () => {});
    });
  }

  private tell<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): void {
    this.call(name, args).catch(() => {});
  }

  private take(report: Report, handle: unknown): void {
    const { id } = report;
    if (report.type !== "answer" && report.type !== "error") return void this.listeners.get(id)?.(report);
    const call = this.waiting.get(id);
    this.waiting.delete(id);
    if (report.type === "answer") call?.resolve(handle ?? report.value);
    else call?.reject(Object.assign(new Error(report.message), { code: report.code }));
  }

  private childFor(id: number) {
    const output = () => new Readable({ read() {} });
    const send = (data: Uint8Array | null, done: () => void) => {
      this.tell("write", id, data);
      done();
    };
    const child = Object.assign(new EventEmitter(), {
      stdin: new Writable({ write: (data, _, done) => send(data, done), final: (done) => send(null, done) }),
      stdout: output(),
      stderr: output(),
      exitCode: null as Child["exitCode"],
      signalCode: null as Child["signalCode"],
    });
    this.listeners.set(id, (event) => {
      if (event.type === "stdout" || event.type === "stderr") child[event.type].push(event.data);
      if (event.type !== "exit" || child.exitCode !== null || child.signalCode) return;
      Object.assign(child, { exitCode: event.exitCode, signalCode: event.signal });
      child.emit("exit");
    });
    const ends = [once(child, "exit"), once(child.stdout, "close"), once(child.stderr, "close")];
    void Promise.allSettled(ends).then(() => child.emit("close"));
    return child;
  }

  private ptyFor(id: number): Omit<Pty, "pid"> {
    const events = new EventEmitter();
    this.listeners.set(id, (event) => events.emit(event.type, event));
    let paused = false;
    const pause = (wanted: boolean) => {
      if (paused !== wanted) this.tell("pause", id, wanted);
      paused = wanted;
    };
    return {
      write: (keys) => this.tell("write", id, keys),
      pause: () => pause(true),
      resume: () => pause(false),
      onData: (listener) => events.on("screen", ({ data }) => listener(data)),
      onExit: (listener) => events.once("exit", (end) => listener(end.exitCode === null ? { exitCode: 137 } : end)),
    };
  }

  private async forward(port: number): Promise<void> {
    const server = createServer({ allowHalfOpen: true }, (inner) => {
      const outer = connect({ port, host: "localhost", allowHalfOpen: true });
      pipeline(inner, outer, inner, () => {});
    });
    this.forwarders.push(server);
    await this.network.listen(server, port);
  }
}
