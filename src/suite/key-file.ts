// Apart from keys.ts, since a sandbox must know where the key is and must not be able to open it.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Context } from "../util/context.ts";

export const keyFile = ({ cwd, env }: Context) =>
  resolve(
    cwd,
    env.FT_AGE_KEY_FILE || join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config"), "ft", "age.key"),
  );
