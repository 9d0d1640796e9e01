import { createContext } from "../../src/util/context.ts";

/** A caller that shares this process's folder and environment, so `vi.stubEnv` reaches ft, and keeps notices quiet. */
export const testContext = (overrides) =>
  createContext({
    cwd: process.cwd(),
    env: process.env,
    signal: new AbortController().signal,
    notice() {},
    ...overrides,
  });
