import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    globalSetup: "test/support/global-setup.ts",
    maxWorkers: 2,
    // Loading every service again for each file would take minutes.
    isolate: false,
    testTimeout: 90_000,
    hookTimeout: 90_000,
  },
});
