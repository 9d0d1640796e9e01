import { readStatus } from "../../lead/status.ts";
import { formatStatus } from "../../report/status.ts";
import { locateSuite } from "../../suite/locate.ts";
import type { CommonOptions, Reply } from "../command.ts";

export function define(): void {}

export async function run(_: string[], { dir, json }: CommonOptions): Promise<Reply> {
  const status = await readStatus(locateSuite(dir), { withAssertions: json ?? false });
  return { json: status, text: json ? "" : formatStatus(status) };
}
