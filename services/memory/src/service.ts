import { consume, type Worker } from "#bus";
import { Passed, SearchMemory } from "#contracts";
import type { Stop } from "#runtime";
import type { Store } from "#store";
import { Facts } from "./facts.ts";

export async function startMemory(worker: Worker, store: Store): Promise<Stop[]> {
  const facts = await Facts.open(store);
  return [
    await consume(worker, Passed, ({ findings }, job) => facts.remember(job, findings)),
    worker.bus.serve(SearchMemory, async ({ query, limit }, tenant) => ({
      memories: await facts.recall(tenant, query, limit),
      recall: { method: "lexical" as const },
    })),
  ];
}
