import type {
  Collection as MongoCollection,
  Document,
  Filter,
  IndexDescription,
  Sort,
  UpdateFilter,
} from "mongodb";
import { batched, CotejoError, retryOnOutage } from "#runtime";
import { orOutage, type Commit, type Wait } from "./group-commit.ts";
import type { Keyed } from "./keys.ts";

/** Few enough that one removal ends well within its deadline. */
const REMOVED_AT_ONCE = 2_000;
/** An index of a large or a busy database outlasts one deadline. Asking again joins its build. */
const INDEXING_MS = 120_000;

interface Erasing {
  erasing<Cache extends Keyed>(cache: Cache): Cache;
}

export type Migration = (document: Document) => Document;
type Row = Document & { _id: string };

interface FindOptions<Field> {
  readonly sort?: Sort;
  readonly skip?: number;
  readonly limit?: number;
  readonly fields?: readonly Field[];
}

/** Documents of one shape. Writes are journaled and group-committed, and reads migrate. */
export class Collection<T extends object> {
  readonly #rows: MongoCollection<Row>;
  readonly #commit: Commit;
  readonly #wait: Wait;
  readonly #migrations: readonly Migration[];
  readonly #store: Erasing;

  constructor(
    rows: MongoCollection<Row>,
    commit: Commit,
    migrations: readonly Migration[],
    wait: Wait,
    store: Erasing,
  ) {
    this.#store = store;
    this.#wait = wait;
    this.#rows = rows;
    this.#commit = commit;
    this.#migrations = migrations;
  }

  get format(): number {
    return this.#migrations.length + 1;
  }

  async ensureIndexes(indexes: IndexDescription[]): Promise<void> {
    await retryOnOutage(() => this.#inTime(this.#rows.createIndexes(indexes)), {
      forMs: INDEXING_MS,
    });
  }

  async get(id: string): Promise<T | undefined> {
    return (await this.getWithFormat(id))?.document;
  }

  async getWithFormat(id: string): Promise<{ document: T; format: number } | undefined> {
    const row = await this.#read(id);
    return row && { document: this.#open(row), format: Number(row.format) };
  }

  /** `filter` must be built by code: a user's string may be a value in it, and nothing more. */
  async find<Field extends keyof T & string = keyof T & string>(
    filter: Filter<Row>,
    { fields, ...options }: FindOptions<Field> = {},
  ): Promise<Pick<T, Field>[]> {
    const projection = fields && Object.fromEntries([...fields, "format"].map((f) => [f, 1]));
    const cursor = this.#rows.find(filter, { ...options, ...(projection && { projection }) });
    const rows = await this.#inTime(cursor.toArray());
    // A migration needs the whole document, which a projection has cut.
    const whole = (row: Row) => (fields && row.format !== this.format ? this.#read(row._id) : row);
    return (await Promise.all(rows.map(async (row) => whole(row)))).flatMap((row) =>
      row ? [this.#open(row)] : [],
    );
  }

  count(filter: Filter<Row>): Promise<number> {
    return this.#inTime(this.#rows.countDocuments(filter));
  }

  aggregate<Out extends Document>(pipeline: Document[]): Promise<Out[]> {
    return this.#inTime(this.#rows.aggregate<Out>(pipeline).toArray());
  }

  /** False if the id is taken. */
  insert(id: string, document: T): Promise<boolean> {
    const row = { ...document, _id: id, format: this.format };
    return this.#commit({ namespace: this.#rows.namespace, name: "insertOne", document: row });
  }

  /** Without a condition, this also creates the document. False if the condition fails. */
  replace(id: string, document: T, condition?: Filter<Row>): Promise<boolean> {
    return this.#commit({
      namespace: this.#rows.namespace,
      name: "replaceOne",
      filter: { ...condition, _id: id },
      replacement: { ...document, format: this.format },
      upsert: !condition,
    });
  }

  /** False if the condition fails. */
  patch(id: string, update: UpdateFilter<Row>, condition: Filter<Row>): Promise<boolean> {
    const filter = { ...condition, _id: id };
    return this.#commit({
      namespace: this.#rows.namespace,
      name: "updateOne",
      filter,
      update,
      hint: "_id_",
    });
  }

  remove(id: string): Promise<boolean> {
    const filter = { _id: id };
    return this.#commit({ namespace: this.#rows.namespace, name: "deleteOne", filter });
  }

  /** Removes a document if there is one. Those that queue together go as one operation. */
  readonly discard = batched<string, void>(async (ids) => {
    const filter = { _id: { $in: ids } };
    await this.#commit({ namespace: this.#rows.namespace, name: "deleteMany", filter });
    return ids.map(() => undefined);
  });

  /** Returns how many documents it removed. */
  async removeAll(filter: Filter<Row>): Promise<number> {
    const options = { projection: { _id: 1 }, limit: REMOVED_AT_ONCE };
    for (let removed = 0; ;) {
      const rows = await this.#inTime(this.#rows.find(filter, options).toArray());
      if (rows.length === 0) return removed;
      const some = { $and: [{ _id: { $in: rows.map(({ _id }) => _id) } }, filter] };
      removed += (await this.#inTime(this.#rows.deleteMany(some))).deletedCount;
    }
  }

  /** Registers a cache of these documents by id, so that erasure empties it of the tenant. */
  erasing<Cache extends Keyed>(cache: Cache): Cache {
    return this.#store.erasing(cache);
  }

  readonly #read = batched<string, Row | undefined>(async (ids) => {
    const cursor = this.#rows.find(
      { _id: { $in: [...new Set(ids)] } },
      { batchSize: ids.length + 1 },
    );
    const rows = new Map((await this.#inTime(cursor.toArray())).map((row) => [row._id, row]));
    return ids.map((id) => rows.get(id));
  });

  #inTime<Answer>(pending: Promise<Answer>): Promise<Answer> {
    return orOutage(this.#wait(pending));
  }

  #open({ _id, format, ...stored }: Row): T {
    if (format > this.format) {
      // An outage, because in a rolling upgrade a newer replica will take the work.
      throw new CotejoError(
        "unavailable",
        `${this.#rows.collectionName} holds format ${format}, and this version of Cotejo reads ` +
          `up to ${this.format}. Upgrade Cotejo.`,
      );
    }
    return this.#migrations.slice(format - 1).reduce((old, migrate) => migrate(old), stored) as T;
  }
}
