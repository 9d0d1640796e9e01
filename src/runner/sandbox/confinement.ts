// What a job's sandboxes are made from: bubblewrap, the machine's programs, and what ft.yaml opens.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { describeOpenings, type Openings } from "../../core/formats/sandbox.ts";
import { keyFile } from "../../suite/key-file.ts";
import type { Context } from "../../util/context.ts";
import { environmentFailed, invalid, messageOf } from "../../util/errors.ts";
import { findProgram } from "../../util/files.ts";
import { mountArguments, type Paths, type View, viewOf } from "./mounts.ts";
import { CONFINING, Sandbox } from "./sandbox.ts";

const INSTALL = "Install bubblewrap, as with `sudo apt-get install bubblewrap`.";
const ALLOW =
  "It needs user namespaces. On Ubuntu, run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; for a container, see ft's docs/sandbox.md.";

/** The path of a bubblewrap that has just made a sandbox here. */
export async function findBubblewrap({ env }: Context): Promise<string> {
  if (process.platform !== "linux")
    throw environmentFailed("a sandbox can be had only on Linux", "Run ft in a Linux virtual machine.");
  const path = findProgram(env, "bwrap");
  if (!path) throw environmentFailed("there is no sandbox: bwrap is not on PATH", INSTALL);
  const trial = [...CONFINING, "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":"];
  await promisify(execFile)(path, trial, { env: {} }).catch((error) => {
    throw environmentFailed(
      `bubblewrap cannot make a sandbox here: ${error.stderr?.trim() || messageOf(error)}`,
      ALLOW,
    );
  });
  return path;
}

export interface ConfinementRequest {
  context: Context;
  openings: Openings;
  /** The user's repository, wherever it has files. */
  clones: string[];
  programs: string[];
  keys: string[];
}

export class Confinement {
  readonly opened: string[];
  private readonly home: string;
  private readonly view: View;

  static async prepare(request: ConfinementRequest): Promise<Confinement> {
    return new Confinement(request, await findBubblewrap(request.context));
  }

  private constructor(
    private readonly request: ConfinementRequest,
    private readonly bubblewrap: string,
  ) {
    const { context, clones, programs, openings, keys } = request;
    this.opened = describeOpenings(openings);
    this.home = context.env.HOME || homedir();
    this.view = viewOf({
      path: context.env.PATH ?? "",
      programs,
      private: [this.home, homedir(), ...clones, tmpdir()],
      keys: [keyFile(context), join(this.home, ".ssh"), ...keys.map(this.expand)],
    });
    const named = [openings, openings.setup].flatMap(({ read, write }) => [...read, ...write]);
    const absent = named.find((path) => !existsSync(this.expand(path)));
    if (absent) throw invalid(`ft.yaml's sandbox opens ${absent}, which does not exist`, "Make it, or take it out.");
  }

  forScenario(paths: Omit<Paths, "scratch">, onLost: (message: string) => void): Sandbox {
    const { openings } = this.request;
    return this.open({ ...paths, scratch: [] }, [openings], openings.network, onLost);
  }

  /** Installers need the network, and a HOME to keep their caches in. It is empty but for what is opened. */
  forSetup(paths: Paths): Sandbox {
    const { openings } = this.request;
    return this.open({ ...paths, scratch: [...paths.scratch, this.home] }, [openings, openings.setup], true, () => {});
  }

  private expand = (path: string) => join(path.replace(/^~/, () => this.home)).replace(/(?<=.)\/$/, "");

  private open(own: Paths, opened: Openings["setup"][], network: boolean, onLost: (message: string) => void): Sandbox {
    const all = (kind: "read" | "write") => [...opened.flatMap((one) => one[kind].map(this.expand)), ...own[kind]];
    const mounts = mountArguments(this.view, { read: all("read"), write: all("write"), scratch: own.scratch });
    const { context, openings } = this.request;
    return new Sandbox(context, { bubblewrap: this.bubblewrap, mounts, network, ports: openings.ports }, onLost);
  }
}
