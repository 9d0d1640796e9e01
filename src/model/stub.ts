import type { Responder } from "./exchange.ts";

/** The stub tier: the same words, whatever is asked. */
export const createStubResponder = (text: string): Responder => ({
  respond: () => ({ text, calls: [], usage: { input: 1, output: 1, cacheRead: 0 } }),
});
