// Takes a purged document's words out of runs, approved answers and rulings.
import { markOf, type Result } from "#contracts";
import { keysOf } from "#store";
import type { Run } from "../kinds/table.ts";
import {
  namesPurged,
  noticeFor,
  runWithoutPurged,
  withoutPurged,
  type Purged,
} from "../research/purged.ts";
import { wholeResult } from "../store/large-results.ts";
import type { Eraser, Rewriting } from "./eraser.ts";

/** A planner may have put what an earlier step found into this step's question. */
function withoutQuestion(purged: Purged): Rewriting {
  const inResult = (result: Result) => ({
    ...withoutPurged(result, purged),
    question: noticeFor(result),
  });
  const inState = (run: Run) =>
    run.kind === "step"
      ? {
          ...runWithoutPurged(run, purged),
          request: { ...run.request, question: noticeFor(run.request) },
        }
      : run;
  return { inState, inResult };
}

/** Its worker may have read the document, and has yet to say so. */
const noting = (purged: Purged): Rewriting => ({
  inState: (run) =>
    run.result ? run : { ...run, purged: [...new Set([...(run.purged ?? []), ...purged])] },
  inResult: (result) => result,
});

/** Returns how many runs quoted one of the snapshots. */
export async function purgeQuotes(eraser: Eraser, snapshots: string[]): Promise<number> {
  const { tenant, gatekeeper, collections } = eraser;
  const purged = new Set(snapshots.map(markOf));
  const rewriting: Rewriting = {
    inState: (run) => runWithoutPurged(run, purged),
    inResult: (result) => withoutPurged(result, purged),
  };
  const readers = new Set(await eraser.readersOf(snapshots));
  const plans = new Set<string>();
  let count = 0;

  async function purge(run: Run): Promise<Run[]> {
    const json = JSON.stringify([
      run,
      run.result?.abridged && (await wholeResult(gatekeeper.store, run)),
    ]);
    if (!readers.has(run.id) && !namesPurged(json, purged)) return [];
    await eraser.finish(run);
    await eraser.rewrite(run, rewriting);
    if (run.kind === "research") plans.add(run.id);
    count += Number(!run.parent);
    return [run];
  }

  for await (const runs of eraser.pages({ stage: { $in: ["offered", "running"] } }))
    await Promise.all(runs.map((run) => eraser.rewrite(run, noting(purged))));
  for await (const runs of eraser.pages({})) {
    const quoting = (await Promise.all(runs.map(purge))).flat();
    if (quoting.length > 0) await eraser.eraseWork(quoting, () => true);
  }
  for await (const steps of eraser.pages({ "parent.id": { $in: [...plans] } }))
    await Promise.all(steps.map((step) => eraser.rewrite(step, withoutQuestion(purged))));

  const { answers, rulings } = collections.decisions;
  const quotedAt = (path: string) => ({
    $and: [
      keysOf(tenant),
      {
        $or: ["evidence", "span"].map((field) => ({
          [`${path}.${field}.snapshot`]: { $in: snapshots },
        })),
      },
    ],
  });
  await Promise.all([
    answers.removeAll(quotedAt("answer.findings")),
    rulings.removeAll(quotedAt("ruled")),
  ]);
  await eraser.eraseCopies(new Set(), (body) => namesPurged(body, purged));
  return count;
}
