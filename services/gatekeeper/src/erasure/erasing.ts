// The gatekeeper's part in erasing a user, and in purging a document.
import type { Bus } from "#bus";
import { EraseInRuns, PurgeInRuns } from "#contracts";
import type { Stop } from "#runtime";
import type { Gatekeeper } from "../dispatch/runs.ts";
import type { Run } from "../kinds/table.ts";
import type { Collections } from "../store/mongo.ts";
import { Eraser } from "./eraser.ts";
import { WITHOUT_PRIVATE_WORDS } from "./private-words.ts";
import { purgeQuotes } from "./quotes.ts";
import { eraseRunsOf } from "./user-runs.ts";

/** A run that waits can go on without the words. One with a worker would write them again. */
const mayGoOn = ({ stage, ending }: Run) =>
  !ending && ["queued", "paused", "waiting"].includes(stage);

async function erasePrivateWords(eraser: Eraser, user: string): Promise<void> {
  const ids = new Set<string>();
  let hasAny = false;
  // Not filtered by `private`, which runs of the first format are given only as they are read.
  for await (const page of eraser.pages({ "request.user": user })) {
    const runs = page.filter((run) => run.private);
    if (runs.length === 0) continue;
    await Promise.all(runs.filter((run) => !mayGoOn(run)).map((run) => eraser.finish(run)));
    await eraser.eraseWork(runs, (run) => !mayGoOn(run));
    await Promise.all(runs.map((run) => eraser.rewrite(run, WITHOUT_PRIVATE_WORDS)));
    for (const run of runs) if (!mayGoOn(run)) ids.add(run.id);
    hasAny = true;
  }
  if (hasAny) await eraser.eraseCopies(ids);
}

export function serveErasure(gatekeeper: Gatekeeper, collections: Collections, bus: Bus): Stop[] {
  const eraserOf = (tenant: string) => new Eraser(tenant, gatekeeper, collections, bus);
  return [
    bus.serve(EraseInRuns, async ({ user, withRuns }, tenant) => {
      if (withRuns) return { runs: await eraseRunsOf(eraserOf(tenant), user) };
      await erasePrivateWords(eraserOf(tenant), user);
      return {};
    }),
    bus.serve(PurgeInRuns, async ({ snapshots }, tenant) => ({
      runs: await purgeQuotes(eraserOf(tenant), snapshots),
    })),
  ];
}
