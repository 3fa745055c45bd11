import type { Worker } from "#bus";
import type { Stop } from "#runtime";
import type { Store } from "#store";

export function erasable(
  _role: string,
  _worker: Worker,
  store: Store,
  start: (store: Store) => Promise<Stop[]>,
): Promise<Stop[]> {
  return start(store);
}
