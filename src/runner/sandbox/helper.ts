// The first program in a sandbox. It starts processes there for ft, so that all of a scenario's share one network and
// one process table, and ft sees their true exit codes and signals. It holds no secret and decides nothing.
import { createServer, Server, Socket } from "node:net";
import { codeOf, messageOf } from "../../util/errors.ts";
import { localNetwork } from "../../util/loopback.ts";
import { type Child, localLauncher, type Pty } from "../process/launcher.ts";
import type { Calls, Report, Request } from "./messages.ts";

const children = new Map<number, Child>();
const terminals = new Map<number, Pty>();

const report = (message: Report, sent = () => {}, handle?: Server | Socket) =>
  process.send?.(message, handle, {}, sent);

type Handlers = { [Name in keyof Calls]: (...args: Parameters<Calls[Name]>) => unknown };

const handlersFor = (id: number): Handlers => ({
  ...localLauncher,
  async withPipes(launch) {
    const child = await localLauncher.withPipes(launch);
    children.set(id, child);
    child.stdin.on("error", () => {});
    for (const type of ["stdout", "stderr"] as const) {
      const stream = child[type];
      // A flood waits in its pipe, and not in this process's memory.
      stream.on("data", (data) => stream.pause() && report({ id, type, data }, () => stream.resume()));
      stream.on("close", () => report({ id, type, data: null }));
    }
    child.on("exit", (exitCode, signal) => report({ id, type: "exit", exitCode, signal }));
    return child.pid;
  },
  async onTerminal(launch, size) {
    const pty = await localLauncher.onTerminal(launch, size);
    terminals.set(id, pty);
    pty.onData((data) => report({ id, type: "screen", data }));
    pty.onExit(({ exitCode, signal }) => report({ id, type: "exit", exitCode, signal }));
    return pty.pid;
  },
  write(of, data) {
    if (data === null) children.get(of)?.stdin.end();
    else if (typeof data === "string") terminals.get(of)?.write(data);
    else children.get(of)?.stdin.write(data);
  },
  pause: (of, paused) => terminals.get(of)?.[paused ? "pause" : "resume"](),
  async listen(port) {
    const server = createServer();
    await localNetwork.listen(server, port);
    return server;
  },
  connect: async (host, port) => (await localNetwork.connect(host, port)).on("error", () => {}),
});

process.on("message", async ({ id, name, args }: Request) => {
  try {
    const value = await Reflect.apply(handlersFor(id)[name], undefined, args);
    if (!(value instanceof Server || value instanceof Socket)) report({ id, type: "answer", value });
    else report({ id, type: "answer", value: null }, () => value instanceof Server && value.close(), value);
  } catch (error) {
    report({ id, type: "error", message: messageOf(error), code: codeOf(error) });
  }
});

process.on("disconnect", () => process.exit());

// A `pkill node` is meant for the system's own processes, and SIGUSR1 would open a debugger.
process.title = "ft-sandbox";
process.on("SIGUSR1", () => {});
