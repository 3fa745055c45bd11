// Removes every run of one user, with what others' runs and people's decisions keep of them.
import { keyOf } from "#store";
import type { Run } from "../kinds/table.ts";
import { removeRun } from "../recovery/retention.ts";
import { rulingKeyOf, rulingsIn } from "../research/overruled.ts";
import { addressOf } from "../run/run.ts";
import { withoutModelWords } from "../run/trail-words.ts";
import { wholeResult } from "../store/large-results.ts";
import type { Eraser, Rewriting } from "./eraser.ts";

/** A follow-up, and a run that was given an approved answer, hold the earlier run's question. */
const WITHOUT_EARLIER_QUESTION: Rewriting = {
  inState(run) {
    if (!("earlier" in run) || !run.earlier) return run;
    // It searched with both questions.
    const trail = run.trail.map((entry) =>
      entry.type === "granted" || entry.type === "refused"
        ? withoutModelWords(entry, "Erased.", () => true)
        : entry,
    );
    return { ...run, trail, searches: undefined, earlier: { ...run.earlier, question: "" } };
  },
  inResult({ approval, ...result }) {
    const from = approval?.from && { ...approval.from, question: result.question };
    return { ...result, approval: approval && { ...approval, from } };
  },
};

async function removePage(eraser: Eraser, runs: readonly Run[]): Promise<void> {
  const { tenant, gatekeeper, collections } = eraser;
  const { answers, rulings } = collections.decisions;
  const among = { $in: runs.map(({ id }) => id) };
  await eraser.eraseWork(runs, () => true);
  const naming = { $or: [{ "request.follows": among }, { "result.approval.from.id": among }] };
  for await (const others of eraser.pages(naming))
    await Promise.all(others.map((run) => eraser.rewrite(run, WITHOUT_EARLIER_QUESTION)));
  const removals = runs.map(async (run) => {
    const result = run.amendments ? await wholeResult(gatekeeper.store, run) : undefined;
    for (const ruled of result ? rulingsIn(result) : [])
      await rulings.remove(keyOf(tenant, rulingKeyOf(ruled)));
    await answers.remove(keyOf(tenant, run.id));
    await removeRun(gatekeeper, addressOf(run), run);
  });
  await Promise.all(removals);
}

/** Each run goes last, so that an erasure which is cut short finds it again. Returns their count. */
export async function eraseRunsOf(eraser: Eraser, user: string): Promise<number> {
  const { tenant, gatekeeper } = eraser;
  const { watches } = gatekeeper.store;
  const theirs = { "request.user": user };
  const ids = new Set<string>();
  for await (const runs of eraser.pages(theirs)) {
    await Promise.all(runs.map((run) => eraser.finish(run)));
    for (const { id } of runs) ids.add(id);
  }
  for (const { id, latest } of await watches.list(tenant))
    if (ids.has(id) || ids.has(latest)) await watches.remove(tenant, id);
  // A request that waits, or that could not be read, has no run. A name needs no escaping.
  const naming = new RegExp(String.raw`"user"\s*:\s*"${user}"`);
  await eraser.eraseCopies(ids, (body) => naming.test(body));

  let count = 0;
  for await (const runs of eraser.pages(theirs)) {
    // A batch or a watch may have started one more.
    await Promise.all(runs.map((run) => eraser.finish(run)));
    await removePage(eraser, runs);
    count += runs.filter(({ parent }) => !parent).length;
  }
  return count;
}
