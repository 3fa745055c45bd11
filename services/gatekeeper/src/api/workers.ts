// What researchers and critics ask of the gatekeeper.
import {
  CanAfford,
  ClaimCheck,
  ClaimJob,
  ClaimsChecked,
  CombinedLease,
  GetModelLimits,
  GetReportNotes,
  Judged,
  Lease,
  ParkRun,
  ReportCycle,
  ReportWait,
  ReuseAnswer,
  Settle,
  type BodyOf,
  type Settlement,
} from "#contracts";
import type { Stop } from "#runtime";
import { anyRejected, rulingsOn } from "../dispatch/decisions.ts";
import { unlessGone, type Gatekeeper } from "../dispatch/runs.ts";
import { requestLease } from "../leases/leases.ts";
import { planLease } from "../leases/terms.ts";
import { LEARN_FROM_RUNS } from "../policy/cycle-limit.ts";
import { notesOf } from "../report/outline.ts";
import { notesOfQuestion } from "../research/derived.ts";
import { withRejections } from "../research/overruled.ts";
import { reuseKeyOf } from "../research/reuse.ts";
import { RecentReads } from "../store/recent-reads.ts";
import { approvedFor } from "./decisions.ts";

/** A percentile of hundreds of runs hardly moves in this time. */
const HISTORY_MS = 2_000;

export async function serveWorkers(gatekeeper: Gatekeeper): Promise<Stop[]> {
  const { bus, store, runs, policy, clock } = gatekeeper;
  const { guards, prices } = policy;
  const histories = store.runs.rows.erasing(new RecentReads<number[]>(clock, HISTORY_MS));
  const historyOf = (tenant: string) =>
    histories.get(tenant, () => store.runs.latestCycles(tenant, LEARN_FROM_RUNS));
  const settling = (settlement: Settlement) => ({ type: "settle", settlement, prices }) as const;
  const reporting = (report: BodyOf<typeof ReportCycle>) =>
    ({ type: "reportCycle", report, guards }) as const;

  return [
    bus.serve(ClaimJob, async (asked, tenant) => {
      const history = asked.defaultMode === "agent" ? await historyOf(tenant) : [];
      const address = { tenant, runId: asked.runId };
      const taken = await runs
        .send(address, { type: "takeQuestion", ...asked, history })
        .catch(unlessGone);
      if (!taken?.reply) return {};
      return { assignment: { ...taken.reply, approved: await approvedFor(gatekeeper, taken.run) } };
    }),

    bus.serve(ClaimCheck, async (asked, tenant) => {
      const address = { tenant, runId: asked.runId };
      return {
        request: (await runs.send(address, { type: "takeCheck", ...asked }).catch(unlessGone))
          ?.reply,
      };
    }),

    bus.serve(ParkRun, async ({ runId, fence }, tenant) => {
      await runs.send({ tenant, runId }, { type: "park", fence });
      return {};
    }),

    bus.serve(ReportWait, async ({ runId, ...wait }, tenant) => {
      await runs.send({ tenant, runId }, { type: "waited", ...wait });
      return {};
    }),

    bus.serve(ReuseAnswer, async ({ runId, fence, basis }, tenant) => {
      const address = { tenant, runId };
      const key = reuseKeyOf(await runs.peek(address), basis);
      const { result, searches, finishedAt = 0 } = (await store.runs.reusable(tenant, key)) ?? {};
      if (!result || (await anyRejected(store, tenant, result.findings))) return { reused: false };
      await runs.send(address, { type: "reuse", fence, earlier: { result, searches, finishedAt } });
      return { reused: true };
    }),

    bus.serve(GetReportNotes, async ({ runId }, tenant) => {
      const run = await runs.get({ tenant, runId });
      if (run.kind === "report") return notesOf(run);
      return run.kind === "research" ? notesOfQuestion(run) : { findings: [], holes: [] };
    }),

    bus.serve(GetModelLimits, ({ model }) => ({ contextTokens: prices.get(model)?.contextTokens })),

    bus.serve(CanAfford, async (asked, tenant) => {
      const run = await runs.peek({ tenant, runId: asked.runId });
      const plan = await planLease(gatekeeper, run, { ...asked, leaseId: "none" }, "peek");
      return { affordable: typeof plan !== "string" && plan.asAsked };
    }),

    bus.serve(Settle, async ({ runId, ...settlement }, tenant) => {
      await runs.send({ tenant, runId }, settling(settlement)).catch(unlessGone);
      return {};
    }),

    bus.serve(ReportCycle, async (report, tenant) => ({
      ruling: (await runs.send({ tenant, runId: report.runId }, reporting(report))).reply,
    })),

    ...[Lease, CombinedLease].map((call) =>
      bus.serve(call, (request, tenant) => {
        const { settlements = [], cycle } = request;
        const reports = cycle ? [{ ...reporting(cycle), withLease: true }] : [];
        const earlier = [...settlements.map(settling), ...reports];
        // A failure would make a dead letter, which would keep the words of an erased run.
        return requestLease(gatekeeper, tenant, request, earlier).catch(
          (error: unknown) => unlessGone(error) ?? ({ outcome: "superseded" } as const),
        );
      }),
    ),

    await bus.consume(Judged, async (verdicts, job) => {
      const rulings = await rulingsOn(store, job.tenant, verdicts.findings);
      const findings = withRejections(verdicts.findings, rulings);
      await runs
        .send(job, { type: "judged", verdicts: { ...verdicts, findings }, guards })
        .catch(unlessGone);
    }),

    await bus.consume(ClaimsChecked, async (verdicts, job) => {
      await runs.send(job, { type: "checked", verdicts }).catch(unlessGone);
    }),
  ];
}
