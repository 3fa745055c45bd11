// The difference between two runs, and what lets a rerun keep an earlier answer.
import {
  fittingInMessage,
  GetDiff,
  GetEarlierSearches,
  KeepAnswer,
  type RunAddress,
} from "#contracts";
import type { Stop } from "#runtime";
import { anyRejected } from "../dispatch/decisions.ts";
import type { Gatekeeper } from "../dispatch/runs.ts";
import { diffOf, pairsOf } from "../reruns/diff.ts";
import { mayKeep, withMovedQuotes } from "../research/reuse.ts";

const DIFF_PAGE = 200;

export function serveReruns(gatekeeper: Gatekeeper): Stop[] {
  const { bus, store, runs } = gatekeeper;

  async function earlierRunOf(address: RunAddress) {
    const run = await runs.peek(address);
    const runId = run.request.rerunOf;
    const earlier = runId === undefined ? undefined : await runs.read({ ...address, runId });
    if (run.kind !== "research" || earlier?.kind !== "research" || !mayKeep(run, earlier)) return;
    const { result, searches, finishedAt = 0 } = earlier;
    return result && searches && { result, searches, finishedAt };
  }

  return [
    bus.serve(GetDiff, async ({ id: runId, since, skip }, tenant, access) => {
      const pairs = await pairsOf(gatekeeper, { tenant, runId }, since, access);
      const rows = await Promise.all(pairs.slice(skip, skip + DIFF_PAGE).map(diffOf));
      return { rows: fittingInMessage(rows), total: pairs.length };
    }),

    bus.serve(GetEarlierSearches, async ({ runId }, tenant) => {
      const { result, searches } = (await earlierRunOf({ tenant, runId })) ?? {};
      return {
        searches: searches && [...searches],
        evidence: result?.findings.flatMap(({ evidence }) => evidence) ?? [],
      };
    }),

    bus.serve(KeepAnswer, async ({ runId, fence, moved }, tenant) => {
      const earlier = await earlierRunOf({ tenant, runId });
      const result = earlier && withMovedQuotes(earlier.result, moved);
      if (!earlier || !result || (await anyRejected(store, tenant, result.findings)))
        return { kept: false };
      const kept = { ...earlier, result };
      await runs.send({ tenant, runId }, { type: "reuse", fence, earlier: kept });
      return { kept: true };
    }),
  ];
}
