import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { audit, holds } from "./audit.ts";
import { until } from "./child.ts";
import { openClient, upload } from "./client.ts";
import { deploymentOf } from "./deployment.ts";
import { timeRecoveries } from "./drills.ts";
import { Faults, scheduleOf } from "./faults.ts";
import { startProvider } from "./provider.ts";
import { exposureOf, withReport } from "./report.ts";
import { workloadOf } from "./workload.ts";

const USUAL = {
  seed: 1,
  runs: 1_000,
  replicas: { gatekeeper: 2, researcher: 2, critic: 2, library: 1, memory: 1, gateway: 1 },
  ackWaitMs: 10_000,
  /** The product's default is 90 seconds. */
  stallMs: 5_000,
  /** From one fault to the next. */
  gapMs: 2_500,
  /** The longest that a fault waits for work to flow again. */
  lullMs: 6_000,
  /** After the last repair, open runs count as lost once none has finished for this long. */
  patienceMs: 60_000,
  /** How long the sweeper gets to find a stray hold, which it leaves alone for five seconds. */
  sweepMs: 20_000,
  drilled: 16,
  note: () => {},
};
/** However steadily runs finish, the wait for the last ends after this many times the patience. */
const MOST_PATIENCE = 5;
const RUNS_PER_PASS = 350;
const RUNS_PER_BURST = 50;
/** Work is flowing if the provider was called this lately, and no more than this many runs are open. */
const FLOW = { callMs: 1_000, backlog: 250 };

/** Spreads the runs evenly over the faults, so that each fault finds runs at every stage. */
async function storm({ faults, client, provider, ask }, schedule, arrivals, { gapMs, lullMs }) {
  const isFlowing = () =>
    Date.now() - provider.log.at(-1)?.call.at < FLOW.callMs && client.countOpen() <= FLOW.backlog;
  async function strike(fault) {
    await sleep(gapMs / 2);
    // A fault that lands on a standstill interrupts nothing.
    await until("work to flow", isFlowing, lullMs).catch(() => {});
    await faults.inflict(fault);
  }
  const waiting = [...schedule];
  for (let step = 0; step < schedule.length; step++) {
    const boundary = (n) => Math.floor((n * arrivals.length) / schedule.length);
    const due = arrivals.slice(boundary(step), boundary(step + 1));
    // A fault whose target is still down gives way to the next, so that the load does not pause.
    const free = Math.max(
      0,
      waiting.findIndex((fault) => !faults.isUnderRepair(fault)),
    );
    const [fault] = waiting.splice(free, 1);
    await faults.repaired(fault.group);
    await Promise.all([
      strike(fault),
      sleep(gapMs),
      ...due.map((runs, n) => sleep((n * gapMs) / due.length).then(() => runs.forEach(ask))),
    ]);
  }
}

function arrivalsOf({ askers, bursts, report }) {
  const spread = (groups) => groups.map((runs, n) => ({ runs, at: (n + 0.5) / groups.length }));
  const alone = askers.filter((run) => !run.drill && run.crowd === undefined && !run.batch);
  const sharing = (field) =>
    [...new Set(askers.flatMap((run) => run[field] ?? []))].map((value) =>
      askers.filter((run) => run[field] === value),
    );
  return [
    alone.map((run) => [run]),
    bursts,
    sharing("crowd"),
    sharing("batch"),
    report ? [[report]] : [],
  ]
    .flatMap(spread)
    .sort((a, b) => a.at - b.at)
    .map(({ runs }) => runs);
}

async function lastResults({ countOpen }, patienceMs) {
  const giveUpAt = Date.now() + MOST_PATIENCE * patienceMs;
  for (let open = countOpen(); open > 0 && Date.now() < giveUpAt; open = countOpen()) {
    const moved = until("a result", () => countOpen() < open, patienceMs);
    if (!(await moved.catch(() => false))) return;
  }
}

/** The ledgers once they hold nothing, or as they are when the sweeper has had its time. */
async function ledgersOf({ deployment, client }, { tenants }, sweepMs) {
  const giveUpAt = Date.now() + sweepMs;
  for (;;) {
    const read = tenants.map(async ({ name }) => [name, await client.budget(name)]);
    const budgets = Object.fromEntries(await Promise.all(read));
    const [, held] = await until("the installation's gauges", async () =>
      /^cotejo_day_held_usd\S* (\S+)$/m.exec(await (await fetch(deployment.metricsUrl)).text()),
    );
    const clear = [Number(held), ...Object.values(budgets).map(({ heldUsd }) => heldUsd)];
    if (clear.every((usd) => usd === 0) || Date.now() > giveUpAt)
      return { budgets, installationHeldUsd: Number(held) };
    await sleep(500);
  }
}

async function exercise({ deployment, provider, workload }, options) {
  const { nats, httpUrl, tokenFor } = deployment;
  const firstDay = new Date().getUTCDate();
  const overHttp = workload.askers.filter(({ channel }) => httpUrl && channel === "http");
  const tokens = [...new Set(overHttp.map(({ tenant }) => tenant))].map(async (tenant) => [
    tenant,
    await tokenFor(tenant),
  ]);
  const [made] = await Promise.all([Promise.all(tokens), upload(nats.url, workload.tenants)]);
  const client = await openClient({
    natsUrl: nats.url,
    httpUrl,
    tokens: Object.fromEntries(made),
    runs: workload.all,
  });
  const faults = new Faults(options.note);
  const parts = { deployment, provider, client, faults, ask: (run) => void client.ask(run) };
  try {
    const recoveries = await timeRecoveries(parts, workload.askers);
    const schedule = scheduleOf(deployment, options);
    if (schedule.length > 0) await storm(parts, schedule, arrivalsOf(workload), options);
    else arrivalsOf(workload).flat().forEach(parts.ask);
    await faults.repaired();

    options.note(`Every fault is repaired, and ${client.countOpen()} runs are open.`);
    await lastResults(client, options.patienceMs);
    client.giveUp();
    options.note("Counting.");
    const ledgers = await ledgersOf(parts, workload, options.sweepMs);
    await pLimit(16).map(workload.all, (run) => client.reread(run));
    const { counters, exposure, remarks } = audit({
      ...ledgers,
      workload,
      records: client.records,
      log: provider.log,
      faults: faults.log,
      ackWaitMs: options.ackWaitMs,
      days: new Date().getUTCDate() === firstDay ? 1 : 2,
    });
    // With the logs, this is what it takes to explain a breach.
    const timeline = { faults: faults.log, calls: provider.log, runs: [...client.records] };
    writeFileSync(join(deployment.folder, "timeline.json"), JSON.stringify(timeline));
    const setUp = {
      ...(workload.report && exposureOf(workload.report, client.records, faults.log)),
      natsServer: client.serverVersion,
      streamReplicas: await nats.replicas(),
      natsServersBehind: nats.behind.size,
    };
    return { report: { ...counters, ...recoveries, ...exposure, ...setUp }, remarks };
  } finally {
    client.giveUp();
    await client.close();
  }
}

/** Unless `keep` is set, the logs and the data are removed if every promise held. */
export async function runChaos(given) {
  const runs = given.runs ?? USUAL.runs;
  const options = {
    ...USUAL,
    passes: given.cluster ? 1 : Math.ceil(runs / RUNS_PER_PASS),
    // The members of a cluster tell their clients of each other, and so of a way around a link.
    linked: !given.cluster,
    bursts: Math.ceil(runs / RUNS_PER_BURST),
    ...given,
  };
  const { seed, passes, note } = options;
  const startedAt = Date.now();
  const folder = mkdtempSync(join(tmpdir(), "cotejo-chaos-"));
  note(`Logs and data are in ${folder}`);
  const workload = options.report ? withReport(workloadOf(options)) : workloadOf(options);
  const provider = await startProvider(workload, { ...options, troubled: passes > 0 });
  let deployment;
  let outcome;
  try {
    const { policy } = workload;
    deployment = await deploymentOf(options, { folder, policy, providerUrl: provider.url });
    await deployment.start();
    outcome = await exercise({ deployment, provider, workload }, options);
  } finally {
    provider.close();
    await deployment?.stop();
  }

  const defects = [
    ...deployment.members.filter((one) => one.crashes > 0).map(({ name }) => `crashed: ${name}`),
    ...provider.calls.flatMap(({ malformed }) => (malformed ? `malformed: ${malformed}` : [])),
  ];
  const seconds = Math.round((Date.now() - startedAt) / 1_000);
  const passed = holds(outcome.report) && defects.length === 0;
  if (!options.keep && (passed || options.keep === false)) rmSync(folder, { recursive: true });
  return {
    passed,
    report: { ...outcome.report, seed, seconds },
    remarks: [...defects, ...outcome.remarks],
  };
}
