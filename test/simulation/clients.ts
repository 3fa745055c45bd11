// People and programs: they ask, and they cancel, review and overrule at any moment.
import {
  Accepted,
  Approve,
  Batch,
  CancelRun,
  DecideAnswer,
  DescribeScope,
  GetRun,
  ListBatchRows,
  Overrule,
  Paused,
  Refused,
  Reject,
  Research,
  Submit,
  SubmitBatch,
  SubmitCheck,
  SubmitReport,
} from "#contracts";
import { CotejoError, Overloaded } from "#runtime";
import { keyOf } from "#store";
import { wholeResult } from "../../packages/client/src/whole-result.ts";
import { persistently } from "./bus.ts";

/** To simulate a new kind of run, add its request here and its script in `workers.ts`. */
const SCRIPTS = {
  plain: 30,
  extract: 10,
  check: 10,
  search: 10,
  lie: 10,
  usual: 6,
  plan: 6,
  follow: 3,
  spend: 4,
  planToSpend: 1,
  risk: 4,
  dawdle: 2,
  loop: 2,
  poison: 1.9,
  large: 0.1,
  batch: 1.5,
  report: 1.5,
};
const ROW_SCRIPTS = { plain: 6, lie: 2, plan: 1, spend: 2, risk: 1, poison: 0.3 };
const TENANTS = { first: 50, second: 30, poor: 12, crowded: 8 };
const SIGNED = { by: "a reviewer", reason: "Scripted." };

export function createClients(world) {
  const { scheduler, random, audit, faults } = world;
  const host = scheduler.host("clients");
  const { clock } = host;
  const bus = world.bus.portFor(host);
  const callerFor = (tenant) => ({
    call: (contract, body) => persistently(clock, () => bus.call(contract, tenant, body)),
  });
  // All that a decision asks of the library.
  bus.serve(DescribeScope, () => ({ fingerprint: "" }));
  const replies = new Map();
  const finished = new Map();
  let busy = 0;

  /** A refusal is an answer, since the run may have moved on. */
  async function attempt(run, contract, body) {
    try {
      return await callerFor(run.tenant).call(contract, { id: run.runId, ...body });
    } catch (error) {
      if (!(error instanceof CotejoError)) throw error;
      return undefined;
    }
  }

  async function told(run, result) {
    if (!result) return undefined;
    const whole = await wholeResult(callerFor(run.tenant), result);
    audit.told(run, whole);
    return whole;
  }

  async function later(mostMs, action) {
    busy++;
    await clock.sleep(random.below(mostMs));
    await action().catch((error) => audit.bug(error));
    busy--;
  }

  function requestOf({ tenant, runId: id }, script) {
    const limits = {
      ...(script === "dawdle" && { cycles: 2 }),
      ...(script === "large" && { findings: 150 }),
    };
    if (script === "check") {
      const claimOf = (n) => ({
        id: `c${n}`,
        claim: `${random.pick(["True", "False"])} ${tenant} ${id} ${n}`,
      });
      return { id, claims: [0, 1, 2].map(claimOf) };
    }
    if (script === "batch") {
      const rowOf = (_, n) => ({ question: `${random.weighted(ROW_SCRIPTS)} ${id}.${n}` });
      return {
        id,
        rows: Array.from({ length: random.between(1, 12) }, rowOf),
        totalBudgetUsd: random.chance(0.7) ? random.between(1, 300) / 1_000 : undefined,
      };
    }
    return {
      id,
      question: script === "usual" ? "usual question" : `${script} ${id}`,
      limits,
      mode: script === "extract" ? "extractive" : undefined,
      follows: script === "follow" ? finished.get(tenant) : undefined,
      budgetUsd:
        /spend/i.test(script) || random.chance(0.1) ? random.between(1, 80) / 1_000 : undefined,
    };
  }

  /** Sends a request until it is accepted. After that, only the gatekeeper can keep it from being lost. */
  async function submit(run, request) {
    const isReport = request.question?.startsWith("report");
    const onQueue = !request.claims && !isReport && random.chance(0.3);
    for (;;) {
      if (onQueue) {
        const heard = new Promise((resolve) => replies.set(keyOf(run.tenant, run.runId), resolve));
        await persistently(clock, () =>
          bus.enqueue(request.rows ? Batch : Research, run, request, random.id()),
        );
        if (await Promise.race([heard, clock.sleep(5_000)])) return;
      }
      try {
        const call = request.claims ? SubmitCheck : request.rows ? SubmitBatch : Submit;
        return await callerFor(run.tenant).call(isReport ? SubmitReport : call, request);
      } catch (error) {
        if (!(error instanceof Overloaded)) throw error;
        await clock.sleep(error.retryAfterSeconds * 1_000);
      }
    }
  }

  async function overrule(run) {
    const result = await told(run, (await attempt(run, GetRun))?.result);
    const target = random.pick([...(result?.findings ?? []), ...(result?.rejected ?? [])]);
    if (!target) return;
    if (random.chance(0.3)) {
      const decision = { ...SIGNED, version: result.version ?? 0 };
      await told(run, await attempt(run, DecideAnswer, decision));
      return;
    }
    const verdict = target.verdict === "supported" ? "contradicted" : "supported";
    audit.overruling(run, target.claim);
    faults.count("overrule");
    await told(run, await attempt(run, Overrule, { ...SIGNED, finding: target.id, verdict }));
  }

  async function ask(run) {
    const script = random.weighted(SCRIPTS);
    const request = requestOf(run, script);
    await submit(run, request);
    audit.accepted(run, request.budgetUsd ?? request.totalBudgetUsd, request.rows?.length);
    const aWhile = () => random.pick([50, 3_000, 20_000]);
    if (random.chance(0.05)) void later(aWhile(), () => submit(run, request));
    if (random.chance(/^plan|^batch|^report/.test(script) ? 0.25 : 0.05))
      void later(
        aWhile(),
        async () => faults.count("cancel") && told(run, await attempt(run, CancelRun)),
      );
    if (/large|report/.test(script) || random.chance(0.1))
      void later(2 * aWhile(), () => overrule(run));
  }

  async function review(run, pause) {
    const decision = random.weighted({ approve: 6, reject: 2, ignore: 2 });
    if (decision === "ignore") return;
    faults.count(decision);
    if (decision === "reject") return told(run, await attempt(run, Reject, { ...SIGNED, pause }));
    const addBudgetUsd = random.pick([0, 0.02]);
    audit.approving(run, pause, addBudgetUsd);
    await attempt(run, Approve, { ...SIGNED, pause, addBudgetUsd });
  }

  bus.listen(Accepted, "all", (_, { tenant, runId }) => replies.get(keyOf(tenant, runId))?.(true));
  bus.listen(Refused, "all", (_, { tenant, runId }) => replies.get(keyOf(tenant, runId))?.(false));
  bus.listen(Paused, "all", ({ id, pause }, { tenant }) => {
    void later(random.pick([20, 5_000, 40_000]), () => review({ tenant, runId: id }, pause));
  });

  return {
    get isIdle() {
      return busy === 0;
    },
    /** A later question may go on from this one. */
    sawResult: ({ tenant, runId }, result) =>
      result.claims || result.rows || finished.set(tenant, runId),
    /** Tenants share ids, which must not make their runs meet. */
    ask(count, withinMs) {
      const asked = {};
      for (let n = 0; n < count; n++) {
        const tenant = random.weighted(TENANTS);
        asked[tenant] = (asked[tenant] ?? 0) + 1;
        const run = { tenant, runId: `r${asked[tenant]}` };
        void later(withinMs, () => ask(run));
      }
    },
    /** What a client is told of a run now. */
    async read(run) {
      const result = await told(run, (await attempt(run, GetRun))?.result);
      if (result?.rows) audit.listed(run, result, (await attempt(run, ListBatchRows)).rows);
    },
  };
}
