// The review queue, and people's verdicts on findings.
import {
  Approve,
  GetReview,
  ListReviews,
  Overrule,
  Reject,
  WITHHELD,
  withheldFindings,
  type Access,
  type InReview,
} from "#contracts";
import { toMicroUsd } from "#model";
import { inOneMessage, invalid, type Stop } from "#runtime";
import { wholeOf } from "../dispatch/decisions.ts";
import type { Gatekeeper } from "../dispatch/runs.ts";
import type { Run } from "../kinds/table.ts";
import { readsWhole, resultFor } from "../machine/access.ts";
import { forMessage, summaryOf } from "../machine/result.ts";
import { NOTHING_CHECKED } from "../research/question.ts";
import { pauseOf } from "../run/review.ts";

const PAGE = 50;

/** The reason is whole even in a private run, since nobody can approve a call unseen. */
const inReview = (run: Run): InReview => ({ ...summaryOf(run), review: pauseOf(run) });

function resultAfter({ run }: { run: Run }, access: Access | undefined) {
  if (!run.result) throw new Error(`Run ${run.id} has finished with no result.`);
  return resultFor(run, forMessage(run, run.result), access);
}

function findingsSoFar(run: Run, access: Access | undefined) {
  const { passed, rejected: all } = ("checked" in run && run.checked) || NOTHING_CHECKED;
  const rejected = readsWhole(run, access) ? all : withheldFindings(all);
  const shown = inOneMessage([...passed, ...rejected]);
  const counts = { findings: passed.length, rejected: rejected.length };
  return {
    findings: shown.slice(0, passed.length),
    rejected: shown.slice(passed.length),
    abridged: shown.length < passed.length + rejected.length ? counts : undefined,
  };
}

export function serveReviews({ bus, store, runs, policy }: Gatekeeper): Stop[] {
  return [
    bus.serve(ListReviews, async ({ skip }, tenant, access) => ({
      runs: (await store.runs.paused(tenant, { skip, limit: PAGE }, access)).map(inReview),
    })),

    bus.serve(GetReview, async ({ id: runId }, tenant, access) => {
      await runs.checkAccess({ tenant, runId }, access);
      const run = await runs.get({ tenant, runId });
      return { ...inReview(run), ...findingsSoFar(run, access) };
    }),

    bus.serve(
      Approve,
      async ({ id: runId, pause, addBudgetUsd = 0, by, reason }, tenant, access) => {
        await runs.checkAccess({ tenant, runId }, access);
        const more = { microUsd: toMicroUsd(addBudgetUsd), cycles: policy.run(tenant).cycles };
        const command = { type: "approve", signature: { by, reason }, pause, more } as const;
        return summaryOf((await runs.send({ tenant, runId }, command)).run);
      },
    ),

    bus.serve(Reject, async ({ id: runId, pause, by, reason }, tenant, access) => {
      await runs.checkAccess({ tenant, runId }, access);
      const command = { type: "reject", signature: { by, reason }, pause } as const;
      return resultAfter(await runs.send({ tenant, runId }, command), access);
    }),

    bus.serve(Overrule, async (ruling, tenant, access) => {
      const address = { tenant, runId: ruling.id };
      await runs.checkAccess(address, access);
      const run = await runs.get(address);
      const whole = await wholeOf(store, run);
      const seen = whole && resultFor(run, whole.result, access);
      // Passing it would show it to everyone.
      if (seen?.rejected.some(({ id, claim }) => claim === WITHHELD && id === ruling.finding))
        throw invalid(
          `Only ${run.request.user} can read finding ${ruling.finding}, or overrule it.`,
        );
      return resultAfter(await runs.send(address, { type: "overrule", ruling, whole }), access);
    }),
  ];
}
