import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: fileURLToPath(new URL("../..", import.meta.url)),
    include: ["tests/live/**/*.test.js"],
    // The default reporter hides why a test was skipped.
    reporters: ["verbose"],
    testTimeout: 600_000,
  },
});
