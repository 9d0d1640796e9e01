import { BACKENDS, type Backend } from "../core/formats/settings.ts";
import type { WireProtocol } from "./protocols/protocol.ts";

export type Protocols = Record<Backend, WireProtocol>;

/** Finds each backend's module by its name, so that `BACKENDS` is the only list of them. */
export async function loadProtocols(): Promise<Protocols> {
  const load = async (name: Backend) => [name, (await import(`./protocols/${name}.ts`)).protocol];
  return Object.fromEntries(await Promise.all(BACKENDS.map(load)));
}

/** The variables that hold a provider's real key. */
export const keyVariables = async (): Promise<string[]> =>
  Object.values(await loadProtocols()).map(({ client }) => client.keyVariable);
