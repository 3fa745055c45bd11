// The researcher's part in an erasure. It needs none of the role's work to be started.
import type { Bus } from "#bus";
import { EraseWork, FindReaders } from "#contracts";
import type { Stop } from "#runtime";
import { keyOf, type Store } from "#store";
import { Checkpoints } from "./state/checkpoints.ts";
import { Strategies } from "./strategies/strategies.ts";

export async function serveResearcherErasure(bus: Bus, store: Store): Promise<Stop[]> {
  const [checkpoints, strategies, replies] = await Promise.all([
    Checkpoints.open(store),
    Strategies.open(store),
    store.collection({ name: "researcher_replies" }),
  ]);
  return [
    bus.serve(FindReaders, async ({ snapshots }, tenant) => ({
      runIds: await checkpoints.readersOf(tenant, snapshots),
    })),
    bus.serve(EraseWork, async ({ finished, unfinished }, tenant) => {
      await Promise.all([
        ...unfinished.map((runId) => checkpoints.dropConversation({ tenant, runId })),
        ...finished.flatMap((runId) => [
          checkpoints.remove({ tenant, runId }),
          strategies.forget({ tenant, runId }),
          replies.remove(keyOf(tenant, runId)),
        ]),
      ]);
      return {};
    }),
  ];
}
