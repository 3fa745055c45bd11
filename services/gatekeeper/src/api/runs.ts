import {
  CancelRun,
  GetBudget,
  GetRun,
  GetTrace,
  ListRuns,
  SetBudget,
  type Budget,
  type Result,
  type RunSummary,
} from "#contracts";
import { toMicroUsd, toUsd } from "#model";
import { outage, type Stop } from "#runtime";
import type { Gatekeeper } from "../dispatch/parts.ts";
import { dayOf } from "../money/ledger.ts";
import { finish } from "../run/jobs.ts";
import { heldBy } from "../money/amounts.ts";
import { costOf, outlineOf } from "../research/answer.ts";
import type { Run } from "../run/run.ts";
import { having, noSuchRun } from "../dispatch/runs.ts";
import { traceOf } from "./trace.ts";

const TRACE_PAGE = 100;
const SUMMARY_FIELDS = [
  "id",
  "request",
  "review",
  "check",
  "mode",
  "acceptedAt",
  "limits",
  "spent",
  "stepsSpent",
  "result",
] as const;

export function summaryOf(run: Pick<Run, (typeof SUMMARY_FIELDS)[number]>): RunSummary {
  const { question, ref, label, batch, user, follows } = run.request;
  return {
    id: run.id,
    kind: run.check ? "check" : "research",
    question,
    ref,
    label,
    batch,
    user,
    follows,
    status: run.result?.status ?? (run.review ? "paused" : run.mode ? "running" : "queued"),
    mode: run.mode,
    acceptedAt: new Date(run.acceptedAt).toISOString(),
    budgetUsd: toUsd(run.limits.amounts.microUsd ?? 0),
    cost: costOf(run),
  };
}

export function storedResultOf({ id, result }: Run): Result {
  if (!result) throw new Error(`Run ${id} has finished with no result.`);
  return result;
}

/** What a tenant's clients may ask about their runs and their budget. */
export function serveRunApi({
  worker: { bus },
  rows,
  runs,
  ledgers,
  budgets,
  policy,
  dispatcher,
  now,
}: Gatekeeper): Stop[] {
  async function budgetOf(tenant: string): Promise<Budget> {
    const [ledger, limits] = await Promise.all([
      ledgers.read(tenant, dayOf(now())),
      budgets.day(tenant),
    ]);
    return {
      limitUsd: toUsd(limits.microUsd ?? 0),
      spentUsd: toUsd(ledger.spent.microUsd ?? 0),
      heldUsd: toUsd(heldBy(ledger).microUsd ?? 0),
      runLimitUsd: toUsd(policy.run(tenant).amounts.microUsd ?? 0),
    };
  }

  return [
    bus.serve(GetRun, async ({ id: runId }, tenant) => {
      const address = { tenant, runId };
      let run = await runs.read(address);
      if (!run) throw noSuchRun(address);
      // A read can see a result that is not journaled yet, and that a crash could still undo.
      if (run.stage === "finishing") run = await runs.change(address, (same) => same);
      return { ...summaryOf(run), plan: run.steps?.map(outlineOf), result: run.result };
    }),

    bus.serve(ListRuns, async ({ limit, after, batch }, tenant) => {
      const last = after === undefined ? undefined : await runs.read({ tenant, runId: after });
      if (after !== undefined && !last) throw noSuchRun({ tenant, runId: after });
      const older = last && {
        $or: [
          { acceptedAt: { $lt: last.acceptedAt } },
          { acceptedAt: last.acceptedAt, id: { $lt: last.id } },
        ],
      };
      const options = { sort: { acceptedAt: -1, id: -1 }, limit, fields: SUMMARY_FIELDS } as const;
      const filter = {
        tenant,
        ...having("parent", false),
        ...(batch && { "request.batch": batch }),
      };
      return { runs: (await rows.find({ ...filter, ...older }, options)).map(summaryOf) };
    }),

    bus.serve(CancelRun, async ({ id: runId }, tenant) => {
      const ending = { cause: "cancelled", reason: "The run was cancelled." } as const;
      const cancel = () => runs.change({ tenant, runId }, (run) => finish(run, ending, now()));
      let run = await cancel();
      await dispatcher.followUp(run);
      // A run with steps has its result once they have stopped.
      if (!run.result) run = await cancel();
      if (!run.result) throw outage(`The steps of run ${runId} are still stopping.`);
      return run.result;
    }),

    bus.serve(GetTrace, async ({ id: runId, skip }, tenant) => {
      const run = await runs.read({ tenant, runId });
      if (!run) throw noSuchRun({ tenant, runId });
      return { entries: traceOf(run).slice(skip, skip + TRACE_PAGE) };
    }),

    bus.serve(GetBudget, (_, tenant) => budgetOf(tenant)),

    bus.serve(SetBudget, async ({ limitUsd }, tenant) => {
      await budgets.set(tenant, toMicroUsd(limitUsd));
      return budgetOf(tenant);
    }),
  ];
}
