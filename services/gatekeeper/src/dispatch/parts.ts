import type { Worker } from "#bus";
import type { Collection, Store } from "#store";
import type { Breaker } from "../breakers/breaker.ts";
import type { Dispatcher } from "./offers.ts";
import type { LeaseParts, Leases } from "../leases/leases.ts";
import type { RunRows } from "./runs.ts";

/** The parts of one gatekeeper replica, which `service.ts` puts together. */
export interface Gatekeeper extends LeaseParts {
  readonly worker: Worker;
  readonly store: Store;
  readonly rows: RunRows;
  readonly breakerRows: Collection<Breaker & { version: number }>;
  readonly leases: Leases;
  readonly dispatcher: Dispatcher;
}
