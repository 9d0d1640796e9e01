import { basename, dirname, join } from "node:path";
import { readText } from "../../../core/formats/text.ts";
import { readIfPresent } from "../../../util/files.ts";
import { isFile, type Place, type Preparation } from "./place.ts";

const MANIFESTS = ["pyproject.toml", "setup.py", "requirements.txt"];
const INTERPRETER = /^python[\d.]*$/;

/** The folder that `uv --directory x run` and its like name. */
function namedFolder(words: string[]): string | undefined {
  const at = words.findIndex((word) => /^(--directory|--project|-C)(=|$)/.test(word));
  return at < 0 ? undefined : (words[at]?.split("=")[1] ?? words[at + 1]);
}

function pipCommands(folder: string, pyproject: string, usesUv: boolean): string[] {
  if (usesUv) return ["uv sync"];
  const isPackage = /^\[(project|build-system)\]/m.test(pyproject) || isFile(join(folder, "setup.py"));
  // An application that lists its requirements is often not installable, whatever its pyproject.toml says.
  const listed = isFile(join(folder, "requirements.txt"));
  const buildable = isPackage && (!listed || /^\[build-system\]/m.test(pyproject) || isFile(join(folder, "setup.py")));
  const wanted = [listed && "-r requirements.txt", buildable && "-e ."].filter(Boolean);
  return wanted.length ? ["python3 -m venv .venv", `.venv/bin/pip install ${wanted.join(" ")}`] : [];
}

/**
 * The user's own environment is not used: it is ignored by git, and an editable install in it would run the
 * checkout's code in place of the copy's.
 */
export function preparePython(words: string[], place: Place): Preparation | undefined {
  const [program = "", ...args] = words;
  const name = basename(program);
  const source = place.filesIn(words).find((path) => path.endsWith(".py"));
  const start = place.resolve(namedFolder(words) ?? ".");
  const folder = place.nearest(start, MANIFESTS) ?? (source && place.nearest(dirname(source), MANIFESTS));
  const inEnvironment = program.includes("/") && isFile(join(place.resolve(program), "..", "..", "pyvenv.cfg"));
  const ownEnvironment = inEnvironment && place.fromRoot(place.resolve(program)) !== undefined;
  const plain = ownEnvironment && INTERPRETER.test(name) ? { words: ["python3", ...args] } : undefined;
  if (!folder) return plain;

  const file = join(folder, "pyproject.toml");
  const pyproject = readText(readIfPresent(file) ?? Buffer.alloc(0), file);
  const within = (commands: string[]) => commands.map((command) => place.setupIn(folder, command));
  if (name === "uv" && pyproject) return { build: within(["uv sync"]), env: { UV_NO_SYNC: "1" } };
  if (name === "poetry") return { build: within(["POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"]) };

  const scripts = /^\[(?:project|tool\.poetry)\.scripts\]([^[]*)/m.exec(pyproject)?.[1] ?? "";
  const isEntryPoint = scripts.split("\n").some((line) => /^\s*["']?([\w.-]+)/.exec(line)?.[1] === name);
  const isScript = source !== undefined && source === place.resolve(program);
  const isRunner = /^(fastmcp|mcp|uvicorn)$/.test(name);
  if (!(INTERPRETER.test(name) || ownEnvironment || isEntryPoint || isScript || isRunner)) return undefined;
  const build = pipCommands(folder, pyproject, isFile(join(folder, "uv.lock")));
  if (!build.length) return plain;
  const executable = place.inCopy(join(folder, ".venv", "bin", isScript || INTERPRETER.test(name) ? "python" : name));
  return { build: within(build), words: [executable, ...(isScript ? words : args)] };
}
