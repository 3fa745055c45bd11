import {
  ConfineScope,
  DocumentChanged,
  GetOriginal,
  LIMITS,
  ListDocuments,
  RemoveDocument,
  RenewSets,
  ResolveCollection,
  ShowDocument,
  SplitDocuments,
  type Scope,
} from "#contracts";
import { digest, invalid, messageOf, repeat, systemClock, type Stop } from "#runtime";
import { badCursor, originalChunk, textChunk } from "./document-text.ts";
import { entryOf, type FileEntry, type FileRecord } from "../files/versions.ts";
import type { Library } from "./library.ts";
import { describe, pageAfter, pageOf, reportOf, type Item } from "../files/listing.ts";

/** A younger event is probably being published by the replica that stored it. */
const SWEEP_MS = 5_000;

export async function announce(
  { worker: { bus }, catalogue }: Library,
  records: readonly FileRecord[],
) {
  if (records.length === 0) return;
  for (const { tenant, origin, unsent } of records) {
    // The envelope's subject is the file, where other events have their run.
    const address = { tenant, runId: digest(origin) };
    for (const event of unsent) bus.emit(DocumentChanged, address, event, String(event.version));
  }
  await bus.flush();
  await Promise.all(records.map((record) => catalogue.markAnnounced(record)));
}

/** How clients see the library's files, take them out, and limit a run to some. */
export function serveDocuments(library: Library): Stop[] {
  const { worker, catalogue, listings, visibleTo } = library;
  const { bus, log } = worker;

  async function setOfOne(tenant: string, { source, file, row }: Item, collection?: string) {
    const from = collection ? ({ collection, single: true } as const) : undefined;
    if (!row) return catalogue.setOf(tenant, [entryOf({ ...file, name: source })], from);
    const documents = [{ ...row, rowId: source }];
    const reading = await catalogue.parsedFiles.keep(tenant, { status: "read", documents });
    const origin = originOf({ source, file, row });
    return catalogue.setOf(tenant, [{ name: source, origin, status: "read", reading }], from);
  }

  const loaded = (tenant: string, scope: Scope = []) =>
    Promise.all(scope.map(async (id) => ({ id, ...(await catalogue.set(tenant, id)) })));

  /** The same documents in their current versions, less those that have been removed. */
  async function ofToday(tenant: string, files: readonly FileEntry[]): Promise<string> {
    const listing = await listings.get(tenant);
    const current = new Map(listing.files.map((file) => [file.origin, file]));
    const [first] = files;
    if (files.length === 1 && first && !current.has(first.origin)) {
      const row = (await listing.documents()).find((item) => originOf(item) === first.origin);
      if (row) return setOfOne(tenant, row);
    }
    const entries = files.flatMap(({ origin, name }) => {
      const file = current.get(origin);
      return file ? [entryOf({ ...file, name })] : [];
    });
    return catalogue.setOf(tenant, entries);
  }

  async function renewed(tenant: string, scope: string[], everyFile = false): Promise<string[]> {
    const wholes = new Map<string, Promise<string[]>>();
    const membersOf = async (collection: string) =>
      (await listings.get(tenant)).files.filter((file) => file.collections.includes(collection));
    const sets = (await loaded(tenant, scope)).map(async ({ id, files, collection, single }) => {
      if (!collection) return [everyFile ? await ofToday(tenant, files) : id];
      const whole =
        wholes.get(collection) ??
        membersOf(collection).then((members) => catalogue.setsOf(tenant, collection, members));
      wholes.set(collection, whole);
      if (!single) return whole;
      const documents = await (await listings.get(tenant, await whole)).documents();
      const now = documents.find((item) => originOf(item) === files[0]?.origin);
      return [await (now ? setOfOne(tenant, now, collection) : catalogue.setOf(tenant, []))];
    });
    const all = [...new Set((await Promise.all(sets)).flat())];
    if (all.length > LIMITS.setsPerRun)
      throw invalid("These collections now hold too many files for one run.");
    return all;
  }

  return [
    bus.serve(ListDocuments, async ({ collection, cursor }, tenant, access) => {
      const { page, next } = pageAfter(
        (await visibleTo(tenant, access).listing()).inCollection(collection),
        cursor,
      );
      return { files: page.map(describe), next };
    }),

    bus.serve(ShowDocument, (request, tenant, access) =>
      textChunk(library, visibleTo(tenant, access), request),
    ),
    bus.serve(GetOriginal, (request, tenant, access) =>
      originalChunk(library, visibleTo(tenant, access), request),
    ),

    bus.serve(RemoveDocument, async ({ source, collection }, tenant, access) => {
      const file = await (await visibleTo(tenant, access).listing()).findMember(source, collection);
      const whole = (await listings.get(tenant)).files.find(({ origin }) => origin === file.origin);
      // It stays in the collections that the caller does not have.
      const isShared = !collection && (whole?.collections.length ?? 0) > file.collections.length;
      for (const from of isShared ? file.collections : [collection])
        await announce(library, await catalogue.remove(tenant, file, from));
      return reportOf(file.source, file);
    }),

    bus.serve(ResolveCollection, async ({ collection }, tenant, access) => {
      const members = (await visibleTo(tenant, access).listing()).inCollection(collection);
      return { documentSets: await catalogue.setsOf(tenant, collection, members) };
    }),

    bus.serve(RenewSets, async ({ documentSets, everyFile }, tenant, access) => {
      const sets = await renewed(tenant, documentSets, everyFile);
      await visibleTo(tenant, access).confined(sets);
      return { documentSets: sets };
    }),

    bus.serve(ConfineScope, async ({ scope }, tenant, access) => ({
      scope: await visibleTo(tenant, access).confined(scope),
    })),

    bus.serve(SplitDocuments, async ({ documentSets: named, cursor = "0" }, tenant, access) => {
      const documentSets = await visibleTo(tenant, access).confined(named);
      if (!/^\d+$/.test(cursor)) throw badCursor();
      const all = await (await listings.get(tenant, documentSets)).documents();
      const collections = new Map(
        (await loaded(tenant, documentSets)).flatMap(({ files, collection }) =>
          files.map(({ origin }) => [origin, collection] as const),
        ),
      );
      const page = pageOf(all, Number(cursor));
      const documents = page.map(async (item) => ({
        source: item.source,
        set: await setOfOne(tenant, item, collections.get(item.file.origin)),
      }));
      const end = Number(cursor) + page.length;
      const next = end < all.length ? String(end) : undefined;
      return { documents: await Promise.all(documents), next };
    }),

    repeat(
      SWEEP_MS,
      async () => announce(library, await catalogue.unannounced(systemClock.now() - SWEEP_MS)),
      (error) => log.warn({ reason: messageOf(error) }, "could not announce changed documents"),
    ),
  ];
}

const originOf = ({ file, row }: Item) => (row ? `${file.origin}#${row.rowId}` : file.origin);
