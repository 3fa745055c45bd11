import { batchedByKey, newId } from "#runtime";
import { keyOf, type Collection, type Store } from "#store";

/** A replica that is further behind than this builds its index afresh. */
const KEPT = 1_000;
const IDS_PER_ENTRY = 1_000;

export interface Position {
  readonly number: number;
  /** Tells an entry from one with the same number, written after the tenant was erased. */
  readonly token: string;
}

type LogEntry = Position & { readonly ids: string[] };

const entryKey = (tenant: string, number: number) =>
  keyOf(tenant, String(number).padStart(12, "0"));
const from = (tenant: string, number: number) => ({
  _id: { $gte: entryKey(tenant, number), $lt: `${tenant};` },
});

/** Which items have changed, in order and without gaps, so that no index depends on a clock. */
export class ChangeLog {
  readonly #entries: Collection<LogEntry>;

  private constructor(entries: Collection<LogEntry>) {
    this.#entries = entries;
  }

  static async open(store: Store): Promise<ChangeLog> {
    return new ChangeLog(await store.collection({ name: "memory_changes" }));
  }

  async latest(tenant: string): Promise<Position | undefined> {
    const options = { sort: { _id: -1 }, limit: 1, fields: ["number", "token"] } as const;
    return (await this.#entries.find(from(tenant, 0), options))[0];
  }

  /** The ids that changed after a position, or nothing if the log no longer reaches back to it. */
  async since(tenant: string, position: Position | undefined) {
    const entries = await this.#entries.find(from(tenant, position?.number ?? 0), {
      sort: { _id: 1 },
    });
    const [first, last] = [entries[0], entries.at(-1)];
    const isJoined = position ? first?.token === position.token : (first?.number ?? 1) === 1;
    if (!isJoined) return undefined;
    return {
      ids: [...new Set(entries.slice(position ? 1 : 0).flatMap(({ ids }) => ids))],
      position: last && { number: last.number, token: last.token },
    };
  }

  async record(tenant: string, ids: readonly string[]): Promise<void> {
    if (ids.length > 0) await this.#append(tenant, ids);
  }

  readonly #append = batchedByKey<readonly string[], void>(async (tenant, lists) => {
    const ids = [...new Set(lists.flat())];
    while (ids.length > 0) {
      const number = ((await this.latest(tenant))?.number ?? 0) + 1;
      const entry = { number, token: newId(), ids: ids.slice(0, IDS_PER_ENTRY) };
      if (!(await this.#entries.insert(entryKey(tenant, number), entry))) continue;
      ids.splice(0, IDS_PER_ENTRY);
      if (number > KEPT) await this.#entries.remove(entryKey(tenant, number - KEPT));
    }
    return lists.map(() => undefined);
  });
}
