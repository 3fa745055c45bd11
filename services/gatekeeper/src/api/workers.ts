import { LRUCache } from "lru-cache";
import { consume } from "#bus";
import {
  Alert,
  ClaimCheck,
  ClaimJob,
  ClaimsChecked,
  GetModelLimits,
  Judged,
  Lease,
  CombinedLease,
  ParkRun,
  ReportCycle,
  ReuseAnswer,
  Settle,
} from "#contracts";
import type { Stop } from "#runtime";
import { LEARN_FROM_RUNS } from "../policy/cycle-limit.ts";
import type { Gatekeeper } from "../dispatch/parts.ts";
import { claim, finish, park, ruleOnCycle } from "../run/jobs.ts";
import { reuseKeyOf } from "../research/reuse.ts";
import { conclude } from "../research/rounds.ts";
import { followedAt, NOTHING_CHECKED, appendTrail } from "../run/run.ts";

/** A percentile of hundreds of runs hardly moves in this time. */
const HISTORY_TTL_MS = 2_000;

/** What researchers and critics ask of the gatekeeper. */
export async function serveWorkers({
  worker,
  store,
  rows,
  runs,
  leases,
  policy,
  dispatcher,
  now,
}: Gatekeeper): Promise<Stop[]> {
  const { bus } = worker;
  const histories = new LRUCache<string, number[]>({
    max: 1_000,
    ttl: HISTORY_TTL_MS,
    ignoreFetchAbort: true,
    async fetchMethod(tenant) {
      const filter = { tenant, strategy: "loop", finishedAt: { $gt: 0 }, cycles: { $gt: 0 } };
      const latest = await rows.find(filter, {
        sort: { finishedAt: -1 },
        limit: LEARN_FROM_RUNS,
        fields: ["cycles"],
      });
      return latest.map(({ cycles }) => cycles);
    },
  });

  store.erasing(histories);

  return [
    bus.serve(ClaimJob, async (request, tenant) => {
      const history = request.defaultMode === "agent" ? await histories.forceFetch(tenant) : [];
      const { answer } = await runs.decide({ tenant, runId: request.runId }, (run) =>
        claim(run, request, history, now()),
      );
      dispatcher.offerQueued({ tenant });
      return { assignment: answer };
    }),

    bus.serve(ReuseAnswer, async ({ runId, fence, basis }, tenant) => {
      const address = { tenant, runId };
      const asking = await runs.peek(address);
      const [earlier] = asking
        ? await rows.find(
            { tenant, reuseKey: reuseKeyOf(asking, basis) },
            { limit: 1, fields: ["id", "result", "finishedAt"] },
          )
        : [];
      if (!earlier?.result) return { reused: false };
      const reused = {
        from: earlier.id,
        finishedAt: new Date(earlier.finishedAt ?? 0).toISOString(),
      };
      const ending = { cause: "reused", result: { ...earlier.result, reused } } as const;
      const entry = {
        at: now(),
        type: "reused",
        reason: `the answer of run ${earlier.id}`,
      } as const;
      await dispatcher.followUp(
        await runs.change(address, (run) =>
          run.fence === fence && !run.result ? finish(appendTrail(run, entry), ending, now()) : run,
        ),
      );
      return { reused: true };
    }),

    bus.serve(ClaimCheck, async (request, tenant) => {
      const { run, answer } = await runs.decide({ tenant, runId: request.runId }, (current) =>
        claim(current, request, [], now()),
      );
      dispatcher.offerQueued(run);
      const check = run.check?.request;
      return { request: answer && check && { ...check, mode: answer.mode } };
    }),

    await consume(worker, ClaimsChecked, async ({ claims, prompts, interruption }, job) => {
      const ending = { ...(interruption ?? { cause: "done", answered: true }), claims } as const;
      const checked = { ...NOTHING_CHECKED, prompts };
      await dispatcher.followUp(
        await runs.change(job, (run) =>
          run.result ? run : finish({ ...run, checked }, ending, now()),
        ),
      );
    }),

    bus.serve(ParkRun, async ({ runId, fence }, tenant) => {
      await runs.change({ tenant, runId }, (run) => park(run, fence, now()));
      return {};
    }),

    bus.serve(GetModelLimits, ({ model }) => ({
      contextTokens: policy.model(model)?.contextTokens,
    })),

    ...[Lease, CombinedLease].map((call) =>
      bus.serve(call, (request, tenant) => leases.request(tenant, request)),
    ),

    bus.serve(Settle, async ({ runId, ...settlement }, tenant) => {
      await leases.settle({ tenant, runId }, settlement);
      return {};
    }),

    bus.serve(ReportCycle, async (report, tenant) => {
      const address = { tenant, runId: report.runId };
      const { run, answer } = await runs.decide(address, (current) =>
        ruleOnCycle(current, report, policy.guards, now()),
      );
      // From the stored state, so that a repeated report sends an alert that a crash lost.
      for (const [index, alarm] of (answer ? (run.watch?.alarms ?? []) : []).entries()) {
        bus.emit(
          Alert,
          followedAt(run),
          { id: run.id, ...alarm },
          `${run.id}.${report.index}.${index}`,
        );
      }
      return { ruling: answer };
    }),

    await consume(worker, Judged, async (judged, job) => {
      await dispatcher.followUp(
        await runs.change(job, (run) => conclude(run, judged, policy.guards, now())),
      );
    }),
  ];
}
