import { digest, newId } from "#runtime";
import { keyOf, Versioned, type Collection, type Store } from "#store";
import { CONFIDENCE, isExpired, type Item } from "../item/item.ts";
import { screened } from "../item/screening.ts";
import { ChangeLog } from "./change-log.ts";

type Rows = Collection<Item & { version: number }>;
type Filter = Parameters<Rows["find"]>[0];
type Options = Pick<NonNullable<Parameters<Rows["find"]>[1]>, "sort" | "limit">;

/** Format 1 held passed findings alone, shared by the tenant. */
const fromFirstFormat = ({ retracted, ...fact }: Record<string, unknown>) =>
  screened({
    ...fact,
    type: "fact",
    trust: "checked",
    status: retracted ? "retracted" : "active",
    ...(retracted === true && { reason: "A person overruled the finding." }),
    // It was false, and not absent, when a person had ruled for the finding.
    confidence: retracted === false ? CONFIDENCE.reviewed : CONFIDENCE.checked,
    updatedAt: fact.createdAt,
  } as Item);

const withoutVersion = ({ version: _version, ...item }: Item & { version: number }): Item => item;

const revisionKey = (tenant: string, user: string | undefined) => keyOf(tenant, digest(user ?? ""));

/** The stored memories. Every change is logged, and an expired item is as good as absent. */
export class ItemStore {
  readonly changes: ChangeLog;
  readonly #rows: Rows;
  readonly #versioned: Versioned<Item>;
  readonly #revisions: Collection<{ token: string }>;

  private constructor(rows: Rows, changes: ChangeLog, revisions: Collection<{ token: string }>) {
    this.changes = changes;
    this.#rows = rows;
    this.#versioned = new Versioned<Item>(rows);
    this.#revisions = revisions;
  }

  static async open(store: Store): Promise<ItemStore> {
    const rows: Rows = await store.collection({
      name: "memory_items",
      migrations: [fromFirstFormat],
      indexes: [
        { key: { tenant: 1, createdAt: 1, id: 1 } },
        { key: { supersededBy: 1 }, sparse: true },
        { key: { deleteAt: 1 }, sparse: true, expireAfterSeconds: 0 },
      ],
    });
    const revisions = await store.collection<{ token: string }>({ name: "memory_revisions" });
    return new ItemStore(rows, await ChangeLog.open(store), revisions);
  }

  async get(tenant: string, id: string): Promise<Item | undefined> {
    const row = await this.#rows.get(keyOf(tenant, id));
    return row && !isExpired(row) ? withoutVersion(row) : undefined;
  }

  async getAll(tenant: string, ids: readonly string[]): Promise<Item[]> {
    const items = await Promise.all(ids.map((id) => this.get(tenant, id)));
    return items.filter((item) => item !== undefined);
  }

  /** Unlike the other reads, this keeps expired items, so that a caller can page past them. */
  async find(filter: Filter, options?: Options): Promise<Item[]> {
    return (await this.#rows.find(filter, options)).map(withoutVersion);
  }

  /** Logged even if nothing changes, since this may repeat a write that a crash left unlogged. */
  async update<Next extends Item | undefined>(
    tenant: string,
    id: string,
    change: (item: Item | undefined) => Next,
  ): Promise<Next> {
    const key = keyOf(tenant, id);
    const item = await this.#versioned
      .update(key, (stored) => {
        const next = change(stored && !isExpired(stored) ? stored : undefined);
        return [next, next];
      })
      // A copy would outlive an erasure on another replica.
      .finally(() => this.#versioned.forget(key));
    await this.changes.record(tenant, [id]);
    return item;
  }

  /** An id stands for one wording, so this needs no version check. The caller logs it. */
  async setVector(tenant: string, id: string, vector: Item["vector"]): Promise<void> {
    await this.#rows.patch(keyOf(tenant, id), { $set: { vector } }, {});
  }

  /** Removes items, and their ids from the items that they contradicted. */
  async remove(tenant: string, items: readonly Item[]): Promise<void> {
    const gone = new Set(items.map(({ id }) => id));
    const others = new Set(items.flatMap(({ conflicts = [] }) => conflicts));
    const unlinks = Array.from(others, (other) =>
      this.update(
        tenant,
        other,
        (item) => item && { ...item, conflicts: item.conflicts?.filter((id) => !gone.has(id)) },
      ),
    );
    // Once they are gone, nothing could tell the indexes of them after a crash.
    const withdrawals = Array.from(gone, (id) =>
      this.update(tenant, id, (item) =>
        item?.status === "active" ? { ...item, status: "stale" as const } : item,
      ),
    );
    await Promise.all([...unlinks, ...withdrawals]);
    await Promise.all(Array.from(gone, (id) => this.#rows.remove(keyOf(tenant, id))));
    await this.changes.record(tenant, [...gone]);
  }

  /** Changes when an item that the user could recall is taken back. */
  async revision(tenant: string, user: string | undefined): Promise<(string | undefined)[]> {
    const keys = [...new Set([undefined, user])].map((owner) => revisionKey(tenant, owner));
    return Promise.all(keys.map(async (key) => (await this.#revisions.get(key))?.token));
  }

  /** Revises first in case of a crash, and again in case a run was briefed meanwhile. */
  async takingBack<T>(
    tenant: string,
    owner: string | undefined,
    work: () => Promise<T>,
  ): Promise<T> {
    const revise = () => this.#revisions.replace(revisionKey(tenant, owner), { token: newId() });
    await revise();
    const outcome = await work();
    await revise();
    return outcome;
  }
}
