import type * as declared from "../../types/index.js";
import { callCommand } from "./call.ts";

export { FtError } from "../util/errors.ts";

const command = <Name extends Exclude<keyof typeof declared, "FtError">>(name: Name) =>
  ((options?: declared.Chosen) => callCommand(name, options)) as (typeof declared)[Name];

export const run = command("run");
export const lint = command("lint");
export const next = command("next");
export const bridge = command("bridge");
export const rerun = command("rerun");
export const reclaim = command("reclaim");
export const exec = command("exec");
export const submit = command("submit");
export const verdict = command("verdict");
