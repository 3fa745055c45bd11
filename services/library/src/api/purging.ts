// Purging a document, which begins here and goes on in the other services, and erasing a user's files.
import {
  CachesDropped,
  ERASURE_TIMEOUT_MS,
  EraseUploads,
  PurgeDocument,
  PurgeInMemory,
  PurgeInRuns,
  SNAPSHOTS_PER_PURGE,
  type BodyOf,
} from "#contracts";
import { clip, CotejoError, invalid, newId, type Stop } from "#runtime";
import { Contents, inGroups } from "../erasure/contents.ts";
import type { OwnedEntry } from "../files/catalogue.ts";
import { endsIn } from "../files/source-names.ts";
import type { FileEntry } from "../files/versions.ts";
import { announce } from "./documents.ts";
import type { Library } from "./library.ts";

const NAMED = 20;

export async function servePurging(library: Library): Promise<Stop[]> {
  const { worker, store, catalogue, listings, snapshots } = library;
  const { bus } = worker;
  const contents = await Contents.open(store, catalogue, snapshots);

  /** A document of the library comes first, and then one that was removed or never listed. */
  async function fileCalled(tenant: string, source: string, request: string): Promise<FileEntry> {
    const [begun] = await catalogue.records(tenant, { purgedBy: request });
    if (begun) return begun;
    return (await listings.get(tenant)).findFile(source).catch(async (error: unknown) => {
      if (!(error instanceof CotejoError && error.code === "not_found")) throw error;
      const known = [
        ...(await catalogue.records(tenant, { removed: true })),
        ...(await catalogue.versionsWith(tenant, {})),
      ];
      const live = new Set((await listings.get(tenant)).files.map(({ origin }) => origin));
      const others = known.filter(({ origin }) => !live.has(origin));
      const exact = others.find(({ origin }) => origin === source);
      const alike = others.filter(({ name, origin }) => name === source || endsIn(origin, source));
      const origins = [...new Set(alike.map(({ origin }) => origin))];
      if (!exact && origins.length > 1)
        throw invalid(
          `${origins.length} files that are not listed had that name. Give one of: ${clip(origins.join(", "), 1_000)}.`,
        );
      return exact ?? alike[0] ?? Promise.reject(error);
    });
  }

  /** A row of JSON Lines is in a set of its own under its file's origin, "#" and its id. */
  async function versionsOf(tenant: string, { origin }: FileEntry): Promise<OwnedEntry[]> {
    const rows = { origin: { $gt: `${origin}#`, $lt: `${origin}$` } };
    return [
      ...(await catalogue.records(tenant, { origin })),
      ...(await catalogue.versionsWith(tenant, { origin })),
      ...(await catalogue.versionsWith(tenant, rows)).filter(
        (one) => !one.snapshot && !one.original,
      ),
    ];
  }

  async function purgeQuotes(tenant: string, all: readonly string[]) {
    const counts = { runs: 0, memories: 0 };
    for (const some of inGroups(all, SNAPSHOTS_PER_PURGE)) {
      const purged = { snapshots: some };
      counts.runs += (await bus.call(PurgeInRuns, tenant, purged, ERASURE_TIMEOUT_MS)).runs;
      counts.memories += (
        await bus.call(PurgeInMemory, tenant, purged, ERASURE_TIMEOUT_MS)
      ).memories;
    }
    return counts;
  }

  async function dropCaches(tenant: string) {
    store.dropCaches(tenant);
    bus.emit(CachesDropped, { tenant, runId: "library" }, {});
    await bus.flush();
  }

  async function purge({ source, id = newId() }: BodyOf<typeof PurgeDocument>, tenant: string) {
    const file = await fileCalled(tenant, source, id);
    await catalogue.beginPurge(tenant, file, id);
    await announce(library, await catalogue.remove(tenant, file));
    const live = new Map((await listings.get(tenant)).files.map((one) => [one.origin, one.source]));
    const versions = await versionsOf(tenant, file);
    const removal = await contents.removalOf(tenant, versions, ({ origin }) => live.has(origin));
    // First, since only the library's records tell what to look for if a service does not answer.
    const counts = await purgeQuotes(tenant, removal.snapshots);
    // This also stops the embedding of its passages.
    await dropCaches(tenant);
    await contents.remove(tenant, removal);
    const reading = removal.readings.map((one) => one.id);
    await contents.purgeFromSets(tenant, {
      origin: versions.map(({ origin }) => origin),
      reading,
      original: removal.originals,
    });
    for (const one of [file, ...(await catalogue.records(tenant, { reading: { $in: reading } }))])
      await catalogue.purgeRecord(tenant, one);
    await dropCaches(tenant);
    // A run that began meanwhile could still read it through an earlier set.
    await purgeQuotes(tenant, removal.snapshots);
    return {
      source: file.name,
      versions: new Set(versions.flatMap((one) => one.original ?? one.snapshot ?? [])).size,
      ...counts,
      keptFor: [...new Set(removal.keepers.flatMap(({ origin }) => live.get(origin) ?? []))].slice(
        0,
        NAMED,
      ),
    };
  }

  return [
    bus.serve(PurgeDocument, purge),
    bus.serve(EraseUploads, async ({ user }, tenant) => {
      const versions = await catalogue.versionsWith(tenant, {}, user);
      if (versions.length === 0) return { files: 0 };
      await contents.remove(
        tenant,
        await contents.removalOf(tenant, versions, ({ owner }) => owner !== user),
      );
      await contents.removeSetsOf(tenant, user);
      await dropCaches(tenant);
      return { files: versions.length };
    }),
  ];
}
