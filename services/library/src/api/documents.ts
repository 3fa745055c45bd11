import {
  AddDocuments,
  DocumentChanged,
  FindMissingDocuments,
  LIMITS,
  ListDocuments,
  RemoveDocument,
  ResolveCollection,
  ShowDocument,
  SplitDocuments,
  UploadChunk,
} from "#contracts";
import {
  allSettled,
  CotejoError,
  digest,
  invalid,
  messageOf,
  repeat,
  stopAll,
  type Stop,
} from "#runtime";
import { badCursor, textChunk } from "./document-text.ts";
import { entryOf, type FileEntry, type FileRecord } from "../files/versions.ts";
import type { Library } from "./library.ts";
import { describe, pageOf, type Item } from "../files/listing.ts";
import { Uploads } from "../files/uploads.ts";

/** A younger event is probably being published by the replica that stored it. */
const SWEEP_MS = 5_000;

/** How clients put files into the library, see them and take them out. */
export async function serveDocuments(library: Library): Promise<Stop[]> {
  const { worker, store, catalogue, listings } = library;
  const { bus, log } = worker;
  const uploads = await Uploads.open(store, catalogue.parsedFiles);

  async function announce(records: readonly FileRecord[]): Promise<void> {
    if (records.length === 0) return;
    for (const { tenant, origin, unsent } of records) {
      // The envelope's subject is the file, where other events have their run.
      const address = { tenant, runId: digest(origin) };
      for (const event of unsent) bus.emit(DocumentChanged, address, event, String(event.version));
    }
    await bus.flush();
    await Promise.all(records.map((record) => catalogue.markAnnounced(record)));
  }

  async function setOfOne(tenant: string, { source, file, row }: Item): Promise<string> {
    const whole = { ...file, name: source };
    if (!row) return catalogue.setOf(tenant, [entryOf(whole)]);
    const documents = [{ ...row, rowId: source }];
    const reading = await catalogue.parsedFiles.keep(tenant, { status: "read", documents });
    const origin = `${file.origin}#${row.rowId}`;
    return catalogue.setOf(tenant, [{ name: source, origin, status: "read", reading }]);
  }

  const stops = [
    bus.serve(UploadChunk, async ({ upload, index, base64 }, tenant) => {
      await uploads.storeChunk(tenant, upload, index, base64);
      return {};
    }),

    bus.serve(FindMissingDocuments, async ({ files }, tenant) => {
      const answers = await Promise.all(files.map((file) => uploads.isMissing(tenant, file)));
      return { missing: answers.flatMap((isMissing, index) => (isMissing ? [index] : [])) };
    }),

    // Whatever is written names only what was written before it, so a crash leaves no loose end.
    bus.serve(AddDocuments, async ({ files, collection, unlisted }, tenant) => {
      if (unlisted && collection) throw invalid("Unlisted files cannot join a collection.");
      const entries = await allSettled(files.map((file) => uploads.read(tenant, file)));
      const [set] = await allSettled([
        catalogue.setOf(tenant, entries),
        unlisted || catalogue.put(tenant, entries, collection).then(announce),
      ]);
      return { set, files: entries.map((file) => reportOf(file.name, file)) };
    }),

    bus.serve(ListDocuments, async ({ collection, cursor }, tenant) => {
      const all = (await listings.get(tenant)).inCollection(collection);
      // An origin, unlike a position, holds its place while other files come and go.
      const start = cursor === undefined ? 0 : all.findIndex(({ origin }) => origin > cursor);
      const page = start < 0 ? [] : pageOf(all, start);
      const next = page.at(-1) === all.at(-1) ? undefined : page.at(-1)?.origin;
      return { files: page.map(describe), next };
    }),

    bus.serve(ShowDocument, (request, tenant) => textChunk(library, tenant, request)),

    bus.serve(RemoveDocument, async ({ source, collection }, tenant) => {
      const { file, row } = await (await listings.get(tenant)).find(source);
      if (row) throw invalid(`That is a row of ${file.source}. Edit the file, and add it again.`);
      if (collection && !file.collections.includes(collection)) {
        throw new CotejoError("not_found", `${file.source} is not in collection ${collection}.`);
      }
      await announce(await catalogue.remove(tenant, file, collection));
      return reportOf(file.source, file);
    }),

    bus.serve(ResolveCollection, async ({ collection }, tenant) => {
      const files = (await listings.get(tenant)).inCollection(collection).map(entryOf);
      const size = LIMITS.filesPerSet;
      if (files.length > size * LIMITS.setsPerRun) {
        throw invalid(`A run can use a collection of at most ${size * LIMITS.setsPerRun} files.`);
      }
      const sets = Array.from({ length: Math.ceil(files.length / size) }, (_, index) =>
        catalogue.setOf(tenant, files.slice(index * size, (index + 1) * size)),
      );
      return { documentSets: await Promise.all(sets) };
    }),

    bus.serve(SplitDocuments, async ({ documentSets, cursor = "0" }, tenant) => {
      if (!/^\d+$/.test(cursor)) throw badCursor();
      const all = await (await listings.get(tenant, documentSets)).documents();
      const page = pageOf(all, Number(cursor));
      const documents = page.map(async (item) => ({
        source: item.source,
        set: await setOfOne(tenant, item),
      }));
      const end = Number(cursor) + page.length;
      const next = end < all.length ? String(end) : undefined;
      return { documents: await Promise.all(documents), next };
    }),

    repeat(
      SWEEP_MS,
      async () => announce(await catalogue.unannounced(Date.now() - SWEEP_MS)),
      (error) => log.warn({ reason: messageOf(error) }, "could not announce changed documents"),
    ),
  ];
  return [() => stopAll(stops).finally(() => catalogue.parsedFiles.close())];
}

const reportOf = (source: string, { status, reason }: FileEntry) => ({ source, status, reason });
