import type { RunOptions } from "./index.js";

/** Makes a vitest test of each scenario. Those that vitest selects are run together, after one set-up. */
export declare function testScenarios(options?: Omit<RunOptions, "signal" | "failed">): void;
