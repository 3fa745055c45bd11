import { configDefaults, defineConfig } from "vitest/config";

/** These change what a whole process shares: its tracer and metrics, and its clock. */
const ALONE = ["test/monitoring.test.ts", "services/library/src/search/model-queue.test.ts"];
/** It counts every takeover that no fault explains, so other tests must not starve its workers. */
const LAST = ["test/chaos.test.ts"];
/** It downloads and converts a large model, which takes minutes on a new machine. */
const MODELS = ["test/critic-models.slow.ts"];

const shared = { testTimeout: 90_000, hookTimeout: 90_000, restoreMocks: true, unstubEnvs: true };

export default defineConfig({
  test: {
    globalSetup: "test/support/global-setup.ts",
    maxWorkers: 3,
    projects: [
      { test: { ...shared, name: "alone", include: ALONE } },
      // Loading every service again for each file would add a minute.
      {
        test: {
          ...shared,
          name: "together",
          isolate: false,
          exclude: [...configDefaults.exclude, ...ALONE, ...LAST],
        },
      },
      { test: { ...shared, name: "models", include: process.env.TEST_MODELS ? MODELS : [] } },
      { test: { ...shared, name: "last", include: LAST, sequence: { groupOrder: 1 } } },
    ],
  },
});
