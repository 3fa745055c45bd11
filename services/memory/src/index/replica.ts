import type { Worker } from "#bus";
import type { Indexes } from "./index-cache.ts";
import type { Items } from "../store/item-store.ts";

/** The parts of one memory replica, which `service.ts` puts together. */
export interface Replica {
  readonly worker: Worker;
  readonly items: Items;
  readonly indexes: Indexes;
}
