import { expect, it } from "vitest";
import { runChaos } from "./chaos/chaos.ts";

const SABOTAGE = new URL("chaos/sabotage.js", import.meta.url).href;
const ONE_EACH = { gatekeeper: 1, researcher: 1, critic: 1, library: 1, memory: 1 };

it("keeps every promise while each service and server is killed and paused", async () => {
  const { passed, report, remarks } = await runChaos({
    runs: 60,
    replicas: { ...ONE_EACH, researcher: 2 },
    drilled: 0,
    // test/health.test.ts has silent links and a lost store, in less time.
    linked: false,
    ackWaitMs: 3_000,
    stallMs: 3_000,
    gapMs: 1_200,
    lullMs: 500,
  });
  expect(passed || remarks).toBe(true);
  expect(report).toMatchObject({ runs: 60, faults: 15 });
  for (const tried of ["providerFaults", "liesRejected", "budgetsExhausted"])
    expect(report[tried]).toBeGreaterThan(0);
}, 420_000);

it("fails when the critic, the budget check and the ledger are switched off", async () => {
  const { passed, report } = await runChaos({
    runs: 12,
    replicas: { gatekeeper: 1, researcher: 1, critic: 1, library: 1 },
    drilled: 0,
    passes: 0,
    linked: false,
    sweepMs: 0,
    env: { NODE_OPTIONS: `--import ${SABOTAGE}` },
    keep: false,
  });
  expect(passed).toBe(false);
  expect(report).toMatchObject({ lost: 0, duplicated: 0 });
  for (const counter of ["uncheckedPassed", "overspentUsd", "leakedHolds"])
    expect(report[counter]).toBeGreaterThan(0);
}, 180_000);
