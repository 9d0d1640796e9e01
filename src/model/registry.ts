import { BACKENDS, type Backend } from "../core/formats/settings.ts";
import type { WireProtocol } from "./protocols/protocol.ts";

export type Protocols = Record<Backend, WireProtocol>;

/** Finds each backend's folder by its name, so that `BACKENDS` is the only list of them. */
export async function loadProtocols(): Promise<Protocols> {
  const load = async (name: Backend) => [name, (await import(`./protocols/${name}/index.ts`)).protocol];
  return Object.fromEntries(await Promise.all(BACKENDS.map(load)));
}

/** No system under test may see these. Another provider's key may be the system's own, as for a search tool. */
const ALWAYS_KEPT = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY"];

/** The variables that hold a real key which ft keeps to itself in a run on this backend. */
export async function keyVariables(backend?: Backend): Promise<string[]> {
  const keys = backend ? (await loadProtocols())[backend].upstream.keys : [];
  return [...new Set([...ALWAYS_KEPT, ...keys.map(({ variable }) => variable)])];
}
