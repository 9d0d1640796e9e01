import { execFileSync } from "node:child_process";

/** Tests drive the bundles that users run, so they are rebuilt first. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.js"], { stdio: "inherit" });
}
