import { extname } from "node:path/posix";
import {
  AddDocuments,
  FindMissingDocuments,
  formatOf,
  GetReadingQueue,
  RereadDocuments,
  UploadChunk,
  type AddedFile,
  type BodyOf,
  type FileUpload,
  type RereadFile,
} from "#contracts";
import {
  allSettled,
  digest,
  inOneMessage,
  invalid,
  newId,
  stopAll,
  systemClock,
  type Stop,
} from "#runtime";
import type { NewEntry, Placed, Placing } from "../files/identity.ts";
import { pageAfter, reportOf, type ListedFile } from "../files/listing.ts";
import { parsedIdOf } from "../files/parsed-files.ts";
import { ReadingQueue } from "../files/reading-queue.ts";
import { isRead, isSlow, Uploads, type Labels, type StoredFile } from "../files/uploads.ts";
import { entryOf, type FileEntry } from "../files/versions.ts";
import { announce } from "./documents.ts";
import type { Library } from "./library.ts";

/** Leaves room in a reply for the longest names and reasons. */
const CANDIDATE_CHARS = 50_000;

/** What becomes of a file once it is read. */
type Purpose = Placing | "unlisted" | "reread";

/** How clients put files into the library, and have them read again. */
export async function serveAdding(library: Library): Promise<Stop> {
  const { worker, store, catalogue, listings, originals } = library;
  const { bus } = worker;
  const { parsedFiles } = catalogue;
  const uploads = await Uploads.open(store, parsedFiles, originals);

  /** Whatever is written names only what was written before it, so a crash leaves no loose end. */
  async function file(tenant: string, entries: NewEntry[], purpose: Purpose) {
    let placed: Placed[] = entries.map((entry) => ({ entry: entryOf(entry) }));
    let changed = Promise.resolve();
    if (typeof purpose === "object") {
      const put = await catalogue.put(tenant, entries, purpose);
      [placed, changed] = [put.placed, announce(library, put.changed)];
    } else if (purpose === "reread") {
      changed = announce(library, await catalogue.renew(tenant, entries.filter(hasText)));
    }
    // A set is also how a snapshot is traced to its document and its original.
    const [set] = await allSettled([
      catalogue.setOf(
        tenant,
        placed.map(({ entry }) => entry),
      ),
      changed,
    ]);
    return { set, placed };
  }

  const queue = await ReadingQueue.open<Purpose, Awaited<ReturnType<typeof file>>>(store, {
    worker,
    originals,
    parsedFiles,
    finish: ({ tenant, purpose }, entry) => file(tenant, [entry], purpose),
  });

  /** Files what is read already at once, and each of the others when the queue has read it. */
  async function fileAll(
    tenant: string,
    files: (NewEntry | StoredFile)[],
    purpose: Purpose,
    request: unknown,
  ) {
    const ready = files.filter(isRead);
    const slow = files.flatMap((one) => (isRead(one) ? [] : [one]));
    const later = typeof purpose === "object" ? { ...purpose, queued: true } : purpose;
    const parts = await allSettled([
      ...(ready.length > 0 ? [file(tenant, ready, purpose)] : []),
      ...slow.map((one) =>
        queue.run({ tenant, key: digest([one, request]), file: one, purpose: later }),
      ),
    ]);
    const outcomes = parts.flatMap((part) => part.placed);
    const indexes = new Map([...ready, ...slow].map((one, index) => [one, index]));
    const placed = files.flatMap((one) => outcomes[indexes.get(one) ?? -1] ?? []);
    const only = parts.length === 1 ? parts[0]?.set : undefined;
    return {
      placed,
      set:
        only ??
        (await catalogue.setOf(
          tenant,
          placed.map(({ entry }) => entry),
        )),
    };
  }

  /** A file that replaces a document takes its name and origin, but keeps its own extension. */
  async function labelled(tenant: string, files: readonly FileUpload[], collection?: string) {
    const listing = files.some(({ replaces }) => replaces) && (await listings.get(tenant));
    const replaced = new Set<ListedFile>();
    const all = files.map(async (upload): Promise<FileUpload & Labels> => {
      const name = upload.name.toWellFormed();
      if (!listing || !upload.replaces)
        return { ...upload, name, origin: upload.origin?.toWellFormed() || name };
      const old = await listing.findFile(upload.replaces, collection);
      if (replaced.has(old)) throw invalid(`Two files cannot both replace ${old.source}.`);
      replaced.add(old);
      const stem = old.name.slice(0, old.name.length - extname(old.name).length);
      return { ...upload, name: stem + extname(name), origin: old.origin, replacing: true };
    });
    return allSettled(all);
  }

  async function reportsOf(tenant: string, placed: readonly Placed[]): Promise<AddedFile[]> {
    const listed = placed.some(({ candidates }) => candidates)
      ? (await listings.get(tenant)).files
      : [];
    const sources = new Map(listed.map(({ origin, source }) => [origin, source]));
    let room = CANDIDATE_CHARS;
    return placed.map(({ entry, change, alsoIn, candidates }) => ({
      ...reportOf(entry.name, entry),
      change,
      alsoIn,
      candidates: candidates
        ?.map((origin) => ({ source: sources.get(origin) ?? origin, origin }))
        .filter(({ source, origin }) => (room -= source.length + origin.length) > 0),
    }));
  }

  async function add({ files, ...options }: BodyOf<typeof AddDocuments>, tenant: string) {
    const { id: request = newId(), collection, unlisted, unlessAmbiguous } = options;
    if (unlisted && collection) throw invalid("Unlisted files cannot join a collection.");
    if (unlisted && files.some(({ replaces }) => replaces))
      throw invalid("An unlisted file cannot replace a document.");
    const placing = { request, acceptedAt: systemClock.now(), collection, unlessAmbiguous };
    const received = await uploads.receive(tenant, await labelled(tenant, files, collection));
    const { set, placed } = await fileAll(
      tenant,
      received,
      unlisted ? "unlisted" : placing,
      options,
    );
    return { set, files: await reportsOf(tenant, placed) };
  }

  async function reread(
    { collection, source, cursor }: BodyOf<typeof RereadDocuments>,
    tenant: string,
  ) {
    const listing = await listings.get(tenant);
    const all = source
      ? [await listing.findMember(source, collection)]
      : listing.inCollection(collection);
    const { page: ahead } = pageAfter(all, cursor);
    const sizes = await originals.sizesOf(
      tenant,
      ahead.flatMap(({ original }) => original ?? []),
    );
    const storedOf = ({ name, origin, original = "", charset }: FileEntry): StoredFile[] => {
      const [format, size] = [formatOf(name), sizes.get(original)];
      return format && size !== undefined
        ? [{ name, origin, format, original, size, charset }]
        : [];
    };
    const isOutdated = (old: FileEntry) => (one: StoredFile) =>
      old.reading !== parsedIdOf(one.format, one.original, one.charset);
    // A slow file is a page of its own, so that a request which is sent again gets the same reply.
    const slowAt = ahead.findIndex((old) => storedOf(old).filter(isOutdated(old)).some(isSlow));
    const page = slowAt < 0 ? ahead : ahead.slice(0, slowAt || 1);
    const stored = page.flatMap(storedOf);
    const received = await allSettled(stored.map((one) => uploads.readIfQuick(tenant, one)));
    const { placed } = await fileAll(tenant, received, "reread", "reread");
    const entries = new Map(placed.map(({ entry }) => [entry.origin, entry]));
    const files = inOneMessage(page.map((old) => rereadOf(old, entries.get(old.origin))));
    const last = page[files.length - 1];
    return { files, next: last === all.at(-1) ? undefined : last?.origin };
  }

  const stops = [
    bus.serve(UploadChunk, async ({ upload, index, base64 }, tenant) => {
      await uploads.storeChunk(tenant, upload, index, base64);
      return {};
    }),
    bus.serve(FindMissingDocuments, async ({ files }, tenant) => ({
      missing: await uploads.missing(tenant, files),
    })),
    bus.serve(AddDocuments, add),
    bus.serve(RereadDocuments, reread),
    bus.serve(GetReadingQueue, async (_, tenant) => ({ files: await queue.list(tenant) })),
  ];
  return () => stopAll([...stops, () => queue.stop()]).finally(() => parsedFiles.close());
}

/** A reader that gets nothing from a file must not take away what an earlier one got. */
const hasText = ({ status }: FileEntry) => status !== "unread";

function rereadOf(old: ListedFile, entry: FileEntry | undefined): RereadFile {
  const report = reportOf(old.source, old);
  if (!entry) return { ...report, outcome: "no_original" };
  if (entry.reading && entry.reading === old.reading) return { ...report, outcome: "current" };
  if (!hasText(entry)) return { ...report, reason: entry.reason, outcome: "failed" };
  return { ...reportOf(old.source, entry), outcome: "reread" };
}
