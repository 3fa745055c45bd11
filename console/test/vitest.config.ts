import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["console/test/*.browser.ts"],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    bail: 1,
  },
});
