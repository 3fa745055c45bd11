import type { Worker } from "#bus";
import type { Indexes } from "./indexes.ts";
import type { Items } from "./items.ts";

/** The parts of one memory replica, which `service.ts` puts together. */
export interface Replica {
  readonly worker: Worker;
  readonly items: Items;
  readonly indexes: Indexes;
}
