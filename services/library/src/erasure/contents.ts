// What some versions of files are made of, and its removal. Equal files share all of it.
import type { Document } from "mongodb";
import { allSettled, digest } from "#runtime";
import { headed } from "#search";
import { keyOf, keysOf, type Collection, type Store } from "#store";
import type { Catalogue, FileEntry, OwnedEntry, ParsedFile } from "../files/catalogue.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";

const KEYS_PER_QUERY = 500;
const COLLECTIONS = ["chunks", "originals", "readings", "sets", "snapshots", "vectors"] as const;

type Reading = Pick<ParsedFile, "documents"> & { readonly id: string };

export interface Removal {
  readonly originals: string[];
  readonly readings: readonly Reading[];
  readonly snapshots: string[];
  /** The other versions for whose sake something stays. */
  readonly keepers: readonly OwnedEntry[];
}

export const inGroups = <Item>(items: readonly Item[], size = KEYS_PER_QUERY): Item[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, n) =>
    items.slice(n * size, (n + 1) * size),
  );

const valuesOf = (entries: readonly OwnedEntry[], field: "original" | "reading") =>
  new Set(entries.flatMap((entry) => entry[field] ?? []));

const snapshotsOf = (readings: readonly Reading[]) =>
  new Set(readings.flatMap(({ documents }) => documents.map(({ snapshot }) => snapshot)));

export class Contents {
  readonly #rows: Record<(typeof COLLECTIONS)[number], Collection<object>>;
  readonly #catalogue: Catalogue;
  readonly #snapshots: Snapshots;

  private constructor(
    rows: Record<string, Collection<object>>,
    catalogue: Catalogue,
    snapshots: Snapshots,
  ) {
    this.#rows = rows as Record<(typeof COLLECTIONS)[number], Collection<object>>;
    this.#catalogue = catalogue;
    this.#snapshots = snapshots;
  }

  static async open(store: Store, catalogue: Catalogue, snapshots: Snapshots): Promise<Contents> {
    const rows = COLLECTIONS.map(
      async (name) => [name, await store.collection({ name: `library_${name}` })] as const,
    );
    return new Contents(Object.fromEntries(await Promise.all(rows)), catalogue, snapshots);
  }

  /** All of these versions that no keeper needs. Any other file with the same text goes with them. */
  async removalOf(
    tenant: string,
    versions: readonly OwnedEntry[],
    keeps: (entry: OwnedEntry) => boolean,
  ): Promise<Removal> {
    const ids = [...valuesOf(versions, "reading")].map((id) => keyOf(tenant, id));
    const own = await this.#readings(tenant, "_id", ids);
    const texts = [...snapshotsOf(own)];
    const alike = await this.#readings(tenant, "documents.snapshot", texts);
    const related = [...new Map([...own, ...alike].map((one) => [one.id, one])).values()];
    const users = [
      ...(await this.#catalogue.versionsWith(tenant, {
        reading: { $in: related.map(({ id }) => id) },
      })),
      ...(await this.#catalogue.versionsWith(tenant, {
        original: { $in: [...valuesOf(versions, "original")] },
      })),
    ];
    const keepers = users.filter(keeps);
    const [keptReadings, keptOriginals] = [
      valuesOf(keepers, "reading"),
      valuesOf(keepers, "original"),
    ];
    const keptTexts = snapshotsOf(related.filter(({ id }) => keptReadings.has(id)));
    const snapshots = new Set(texts.filter((id) => !keptTexts.has(id)));
    const readings = related.filter(
      ({ id, documents }) =>
        !keptReadings.has(id) &&
        (documents.length === 0 || documents.some(({ snapshot }) => snapshots.has(snapshot))),
    );
    const gone = new Set(readings.map(({ id }) => id));
    const going = [...versions, ...users.filter(({ reading = "" }) => gone.has(reading))];
    const originals = [...valuesOf(going, "original")].filter((hash) => !keptOriginals.has(hash));
    return { originals, readings, snapshots: [...snapshots], keepers };
  }

  /** Each thing goes before what names it, so that a removal which is cut short can be done again. */
  async remove(tenant: string, removal: Removal): Promise<void> {
    const { chunks, originals, readings, snapshots } = this.#rows;
    const under = (ids: string[]) => ({ $or: ids.map((id) => keysOf(keyOf(tenant, id))) });
    await this.#removeVectors(tenant, removal);
    for (const some of inGroups(removal.snapshots)) await snapshots.removeAll(under(some));
    for (const some of inGroups(removal.originals)) {
      await chunks.removeAll({ ...keysOf(tenant), original: { $in: some } });
      await originals.removeAll(under(some));
    }
    for (const some of inGroups(removal.readings))
      await readings.removeAll({ _id: { $in: some.map(({ id }) => keyOf(tenant, id)) } });
  }

  /** Takes the versions with any of these values out of every set that has them. */
  async purgeFromSets(tenant: string, values: Partial<Record<keyof FileEntry, string[]>>) {
    const { sets } = this.#rows;
    const version = {
      $or: Object.entries(values).map(([field, among]) => ({ [field]: { $in: among } })),
    };
    const found = await sets.aggregate<{ _id: string }>([
      { $match: { ...keysOf(tenant), files: { $elemMatch: version } } },
      { $project: { _id: 1 } },
    ]);
    const update: Document = { $pull: { files: version }, $set: { purged: true } };
    await allSettled(found.map(({ _id }) => sets.patch(_id, update, {})));
  }

  async removeSetsOf(tenant: string, owner: string): Promise<void> {
    await this.#rows.sets.removeAll({ ...keysOf(tenant), owner });
  }

  /** Of every model. A passage that another document has too is embedded again when next searched. */
  async #removeVectors(tenant: string, { readings, snapshots }: Removal): Promise<void> {
    const going = new Set(snapshots);
    const digests = new Set<string>();
    for (const { snapshot, title } of readings.flatMap(({ documents }) => documents)) {
      const passages = going.has(snapshot) ? await this.#snapshots.get(tenant, snapshot) : [];
      for (const passage of passages ?? [])
        digests.add(digest(headed({ ...passage, heading: passage.heading || title })));
    }
    const { vectors } = this.#rows;
    const all = await vectors.aggregate<{ _id: string }>([
      { $match: keysOf(tenant) },
      { $project: { _id: 1 } },
    ]);
    const ids = all
      .map(({ _id }) => _id)
      .filter((id) => digests.has(id.slice(id.lastIndexOf(":") + 1)));
    for (const some of inGroups(ids)) await vectors.removeAll({ _id: { $in: some } });
  }

  async #readings(tenant: string, field: string, values: readonly string[]): Promise<Reading[]> {
    const found = new Map<string, Reading>();
    for (const some of inGroups(values, 100 * KEYS_PER_QUERY)) {
      const rows = await this.#rows.readings.aggregate<
        Pick<Reading, "documents"> & { _id: string }
      >([{ $match: { ...keysOf(tenant), [field]: { $in: some } } }]);
      for (const { _id, documents } of rows)
        found.set(_id, { id: _id.slice(keyOf(tenant, "").length), documents });
    }
    return [...found.values()];
  }
}
