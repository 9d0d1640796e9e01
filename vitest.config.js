import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/{unit,integration}/**/*.test.{js,ts}"],
    globalSetup: ["tests/support/build.js"],
    // Ceilings for a hung test, far above any honest run on a busy machine.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // One more than the two cores that the suite is sized for, since tests spend part of their time waiting.
    maxWorkers: 3,
  },
});
