// What one gatekeeper that is cut off from MongoDB costs 20 runs, and what wrong clocks cost the
// ledger. The deployment is that of the chaos test, whose gatekeepers are ten minutes ahead and behind.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { Bus } from "#bus";
import { Client } from "#client";
import { GetBudget } from "#contracts";
import { newId } from "#runtime";
import { until } from "../chaos/child.ts";
import { upload } from "../chaos/client.ts";
import { deploymentOf } from "../chaos/deployment.ts";
import { startMessagesApi } from "../fakes/messages-api.ts";
import { inTurn, INVOICES, REWORDED, submit, use } from "../fakes/scripts.ts";

const RUNS = 20;
const ROUNDS = 3;
/** When the link is cut, counted from when the runs are sent. */
const CUT_AT_MS = { usual: undefined, cutBefore: -2_000, cutAsSent: 0, cutMidway: 1_100 };
const OPTIONS = {
  replicas: { gatekeeper: 2, researcher: 1, critic: 1, library: 1 },
  ackWaitMs: 10_000,
  stallMs: 90_000,
  linked: true,
};

let delayMs = 1_000;
const script = inTurn(use("search", { query: "invoices" }), submit([REWORDED]));
const provider = await startMessagesApi((request) => ({ ...script(request), delayMs }));
const folder = mkdtempSync(join(tmpdir(), "cotejo-sick-"));
const policy = { defaults: { day: { usd: 500 } }, installation: { day: { usd: 5_000 } } };
const deployment = await deploymentOf(OPTIONS, { folder, policy, providerUrl: provider.url });
let bus;

/** A new tenant has no verdict in the critic's cache, so each round makes the same calls. */
async function twentyRuns(link, cutAtMs) {
  const tenant = newId();
  const files = { "retention.md": "Invoices are kept for seven years.\n" };
  await upload(deployment.nats.url, [{ name: tenant, files }]);
  const client = new Client(bus, tenant);
  const billedBefore = provider.billedUsd();
  const cutting = cutAtMs === undefined ? undefined : sleep(Math.max(0, cutAtMs)).then(link.cut);
  if (cutAtMs <= 0) await cutting.then(() => sleep(-cutAtMs));
  const startedAt = performance.now();
  const request = { question: INVOICES, memory: false, strategy: "loop", limits: { seconds: 300 } };
  const results = await Promise.all(
    Array.from({ length: RUNS }, () => client.ask({ ...request, id: newId() })),
  );
  const seconds = Number(((performance.now() - startedAt) / 1_000).toFixed(1));
  link.mend();
  // For the gatekeeper to come back.
  await sleep(1_000);
  const { spentUsd } = await until("the ledger to hold nothing", async () => {
    const budget = await client.call(GetBudget, {});
    return budget.heldUsd === 0 && budget;
  });
  return {
    seconds,
    completed: results.filter(({ status }) => status === "complete").length,
    ledgerUsd: spentUsd,
    billUsd: Number((provider.billedUsd() - billedBefore).toFixed(6)),
  };
}

try {
  await deployment.start();
  bus = await Bus.connect(deployment.nats.url, pino({ enabled: false }), { asClient: true });
  const link = deployment.services[0].members[1].links.mongodb;
  await twentyRuns(link);
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, cutAtMs] of Object.entries(CUT_AT_MS))
      console.log(JSON.stringify({ name, ...(await twentyRuns(link, cutAtMs)) }));
  // Long enough for the sweeper to look at every hold.
  delayMs = 8_000;
  console.log(JSON.stringify({ name: "longCalls", ...(await twentyRuns(link)) }));
} finally {
  await bus?.close();
  provider.close();
  await deployment.stop();
  rmSync(folder, { recursive: true, force: true });
}
