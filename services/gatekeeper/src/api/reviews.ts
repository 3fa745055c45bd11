import {
  Approve,
  GetReview,
  ListReviews,
  Overrule,
  Reject,
  type InReview,
  type RunAddress,
} from "#contracts";
import { toMicroUsd } from "#model";
import type { Stop } from "#runtime";
import type { Gatekeeper } from "../dispatch/parts.ts";
import { approve, atPause, overrule, pauseOf, reject } from "../run/review.ts";
import { storedResultOf, summaryOf } from "./runs.ts";
import { NOTHING_CHECKED, type Run } from "../run/run.ts";
import { noSuchRun } from "../dispatch/runs.ts";

const PAGE = 50;

const inReview = (run: Run): InReview => ({ ...summaryOf(run), review: pauseOf(run) });

/** The review queue, and people's verdicts on findings. */
export function serveReviewApi({
  worker: { bus },
  rows,
  runs,
  policy,
  dispatcher,
  now,
}: Gatekeeper): Stop[] {
  async function change(address: RunAddress, decide: (run: Run) => Run): Promise<Run> {
    const run = await runs.change(address, decide);
    await dispatcher.followUp(run);
    return run;
  }

  return [
    bus.serve(ListReviews, async ({ skip }, tenant) => {
      const filter = { stage: { $in: ["pausing", "paused"] }, tenant };
      return {
        runs: (await rows.find(filter, { sort: { acceptedAt: 1, id: 1 }, skip, limit: PAGE })).map(
          inReview,
        ),
      };
    }),

    bus.serve(GetReview, async ({ id: runId }, tenant) => {
      const run = await runs.read({ tenant, runId });
      if (!run) throw noSuchRun({ tenant, runId });
      const { passed, rejected } = run.checked ?? NOTHING_CHECKED;
      return { ...inReview(run), findings: [...passed], rejected: [...rejected] };
    }),

    bus.serve(Approve, async ({ id: runId, pause, addBudgetUsd = 0, by, reason }, tenant) => {
      const more = { microUsd: toMicroUsd(addBudgetUsd), cycles: policy.run(tenant).cycles };
      return summaryOf(
        await change({ tenant, runId }, (run) =>
          approve(atPause(run, pause), { by, reason }, more, now()),
        ),
      );
    }),

    bus.serve(Reject, async ({ id: runId, pause, by, reason }, tenant) =>
      storedResultOf(
        await change({ tenant, runId }, (run) =>
          reject(atPause(run, pause), { by, reason }, now()),
        ),
      ),
    ),

    bus.serve(Overrule, async (ruling, tenant) =>
      storedResultOf(
        await change({ tenant, runId: ruling.id }, (run) => overrule(run, ruling, now())),
      ),
    ),
  ];
}
