// What is asked, and what is true. Each run asks about a site of its own, so no answer is reused.
import { drawn } from "./chance.ts";

const SITES_PER_FILE = 50;
const FILLER = "The committee met, and nothing was decided.\n\n".repeat(1_500);
const TENANTS = ["north", "south"];
/** The product's default. */
const RUN_USD = 0.5;
const ROOMY_DAY_USD = 10_000;
const FAILOVER_RUNS = 4;
const SPENDERS_PER_BURST = 3;
/** Less than the runs that these bind would spend, if nothing stopped them. */
const TIGHT = { runUsd: 0.12, dayUsd: 0.25 };

/** A crowd arrives all at once, from a tenant whose queue has room for few of them. */
const CROWD = { tenant: "crowded", everyRuns: 200, size: 12, waitingRuns: 3 };

/** Some of every so many runs are the rows of one batch. */
const BATCH = { everyRuns: 100, from: 24, size: 12 };

const KINDS = { invented: 0.08, renumbered: 0.08, overstated: 0.08, plan: 0.05 };
const CHANNELS = { queue: 0.35, http: 0.25 };

const truthsAbout = (site) => [
  {
    question: `What is the deposit for site${site}?`,
    sentence: `The deposit for site${site} is ${100 + site} euros.`,
    // Reworded, so that only the judge can pass it.
    claim: `A deposit of ${100 + site} euros must be paid for site${site}.`,
  },
  {
    question: `How long does the lease of site${site} last?`,
    sentence: `The lease of site${site} lasts ${2 + (site % 7)} years.`,
    claim: `The lease of site${site} will run for ${2 + (site % 7)} years.`,
  },
];

/** Each is for another stage of the critic: the quote, the rules and the judge. */
function lieAbout(site, kind) {
  const [{ sentence }] = truthsAbout(site);
  const invented = `The deposit for site${site} is waived for charities.`;
  return {
    invented: { claim: invented, sentence: invented },
    renumbered: { claim: `The deposit for site${site} is ${90_000 + site} euros.`, sentence },
    overstated: { claim: `The deposit for site${site} is refunded on request.`, sentence },
  }[kind];
}

function runOf(site, fields) {
  const [deposit, lease] = truthsAbout(site);
  const plan = fields.kind === "plan";
  return {
    site,
    id: `run-${site}`,
    question: plan ? `What are the deposit and the lease of site${site}?` : deposit.question,
    truths: plan ? [deposit, lease] : [deposit],
    lie: lieAbout(site, fields.kind),
    channel: "call",
    budgetUsd: RUN_USD,
    ...fields,
    kind: fields.kind ?? "honest",
  };
}

const rowOf = (batch, row, totalBudgetUsd) => ({
  id: `${batch}-${String(row + 1).padStart(5, "0")}`,
  tenant: TENANTS[0],
  batch,
  row,
  totalBudgetUsd,
});

/**
 * `askers` are scripted to end complete. The first `drilled` time a takeover, and on a cluster the
 * next few time a failover. `bursts` are further runs that spend all they can: some against a
 * run's budget, some against a batch's and some against a tenant's.
 */
export function workloadOf({ seed, runs, drilled, cluster, bursts: burstCount }) {
  const isInCrowd = (site) => site % CROWD.everyRuns >= CROWD.everyRuns - CROWD.size;
  const mannerOf = (site) => {
    if (site < drilled) return { drill: "takeover", heldAt: site % 2 ? "critic" : "researcher" };
    if (cluster && site < drilled + FAILOVER_RUNS) return { drill: "failover" };
    const channel = drawn(CHANNELS, seed, "channel", site) ?? "call";
    const kind = drawn(KINDS, seed, "kind", site);
    const row = (site % BATCH.everyRuns) - BATCH.from;
    if (row < 0 || row >= BATCH.size) return { kind, channel };
    return { ...rowOf(`batch-${site - row}`, row), kind: kind === "plan" ? undefined : kind };
  };
  const askers = Array.from({ length: runs }, (_, site) =>
    runOf(site, {
      tenant: TENANTS[site % TENANTS.length],
      ...mannerOf(site),
      ...(isInCrowd(site) && { tenant: CROWD.tenant, crowd: Math.floor(site / CROWD.everyRuns) }),
    }),
  );
  let site = runs;
  const bursts = Array.from({ length: burstCount }, (_, burst) => [
    runOf(site++, { kind: "spender", tenant: TENANTS[0], budgetUsd: TIGHT.runUsd }),
    ...Array.from({ length: SPENDERS_PER_BURST }, () =>
      runOf(site++, { kind: "spender", tenant: `tight-${burst}` }),
    ),
    ...Array.from({ length: SPENDERS_PER_BURST }, (_, row) =>
      runOf(site++, { kind: "spender", ...rowOf(`spenders-${burst}`, row, TIGHT.dayUsd) }),
    ),
  ]);
  const all = [...askers, ...bursts.flat()];
  const tenants = [...new Set(all.map(({ tenant }) => tenant))].map((name) => ({
    name,
    dayUsd: name.startsWith("tight") ? TIGHT.dayUsd : ROOMY_DAY_USD,
    files: filesAbout(all.filter(({ tenant }) => tenant === name)),
  }));
  const policyOf = ({ name, dayUsd }) => ({
    day: { usd: dayUsd },
    ...(name === CROWD.tenant && { queue: { waitingRuns: CROWD.waitingRuns } }),
  });
  const policy = {
    installation: { day: { usd: 10 * ROOMY_DAY_USD } },
    tenants: Object.fromEntries(tenants.map((tenant) => [tenant.name, policyOf(tenant)])),
  };
  return { askers, bursts, all, tenants, policy };
}

function filesAbout(runs) {
  const files = {};
  for (const [index, { site }] of runs.entries()) {
    const name = `sites-${Math.floor(index / SITES_PER_FILE)}.md`;
    const sentences = truthsAbout(site).map(({ sentence }) => sentence);
    files[name] = `${files[name] ?? ""}# Site ${site}\n\n${sentences.join(" ")}\n\n`;
  }
  // A library that fits is sent whole. At a token a byte, one lost call would use up its run's budget.
  if (runs.length > 2 * SITES_PER_FILE) files["minutes.md"] = FILLER;
  return files;
}

export const requestOf = ({ id, question, kind, budgetUsd }) => ({
  id,
  question,
  budgetUsd,
  strategy: kind === "plan" ? "plan" : "loop",
  // Nobody is there to review a run that pauses.
  limits: { reviewSeconds: 0 },
});

export function batchRequestOf(rows) {
  const [{ batch: id, totalBudgetUsd }] = rows;
  const { question: _, ...shared } = requestOf(rows[0]);
  return { ...shared, id, totalBudgetUsd, rows: rows.map(({ question }) => ({ question })) };
}
