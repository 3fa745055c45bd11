import type { Worker } from "#bus";
import type { ItemStore } from "../store/item-store.ts";
import type { IndexCache } from "./index-cache.ts";

/** The parts of one memory replica, which `service.ts` puts together. */
export interface Replica {
  readonly worker: Worker;
  readonly items: ItemStore;
  readonly indexes: IndexCache;
}
