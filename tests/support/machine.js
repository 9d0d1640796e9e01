// What some tests need of the machine. They are skipped without it, and .ci/run sees to it that they are not.
import { findProgram } from "../../src/util/files.ts";
import { works } from "./third-party.js";

export const HAS_SANDBOX = works(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]);
export const HAS_SSH = Boolean(findProgram(process.env, "ssh-keygen"));
