import { keepStreams, natsPort, type Worker } from "#bus";
import { systemClock, systemRandom, type Stop } from "#runtime";
import type { Store } from "#store";
import { serveErasure } from "./erasure/erasing.ts";
import { watchInstallation } from "./monitoring/gauges.ts";
import { serveStats } from "./monitoring/stats.ts";
import type { PolicyFile } from "./policy/policy.ts";
import { assemble, startReplica } from "./replica.ts";
import { mongoStore, openCollections } from "./store/mongo.ts";

export async function startGatekeeper(
  worker: Worker,
  store: Store,
  file: PolicyFile,
): Promise<Stop[]> {
  const collections = await openCollections(store);
  const ports = {
    bus: natsPort(worker),
    store: mongoStore(collections),
    clock: systemClock,
    random: systemRandom,
    log: worker.log,
  };
  const gatekeeper = assemble(ports, file);
  return [
    await startReplica(gatekeeper),
    keepStreams(worker.bus, worker.log),
    // These are no part of a run's life, and are written in the servers' own terms.
    ...serveErasure(gatekeeper, collections, worker.bus),
    serveStats(gatekeeper, collections),
    watchInstallation(gatekeeper, collections, worker.bus),
  ];
}
