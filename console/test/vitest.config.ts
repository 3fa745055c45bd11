import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["console/test/*.browser.ts"],
    testTimeout: 90_000,
    hookTimeout: 180_000,
    bail: 1,
  },
});
