import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";

/** A shell command on a real pseudo-terminal, seen through an emulated screen. */
export function openTerminal(command, { cwd, env, cols = 80, rows = 24 }) {
  const emulator = new xterm.Terminal({ cols, rows, scrollback: 1000, allowProposedApi: true });
  const pty = spawn("/bin/sh", ["-c", command], { name: "xterm-256color", cols, rows, cwd, env });
  const watchers = new Set();
  const buffer = () => emulator.buffer.active;
  const linesFrom = (first) =>
    Array.from({ length: buffer().length - first }, (_, row) =>
      buffer()
        .getLine(first + row)
        .translateToString(true),
    );
  const terminal = {
    emulator,
    /** Every byte so far. */
    bytes: "",
    screen: () => linesFrom(buffer().baseY).join("\n").trimEnd(),
    /** With what has scrolled away. */
    history: () => linesFrom(0).join("\n").trimEnd(),
    type: (keys) => pty.write(keys),
    resize(cols, rows) {
      emulator.resize(cols, rows);
      pty.resize(cols, rows);
    },
    /** Resolves to the screen once it matches, and shows the screen if it never does. */
    until: (pattern, patienceMs = 120_000) =>
      new Promise((resolve, reject) => {
        const timer = setTimeout(() => reject(new Error(`no ${pattern} on:\n${terminal.screen()}`)), patienceMs);
        const look = () => {
          if (!pattern.test(terminal.screen())) return;
          clearTimeout(timer);
          watchers.delete(look);
          resolve(terminal.screen());
        };
        watchers.add(look);
        look();
      }),
    close: () => pty.kill("SIGHUP"),
  };
  pty.onData((data) => {
    terminal.bytes += data;
    emulator.write(data, () => {
      for (const look of [...watchers]) look();
    });
  });
  return terminal;
}
