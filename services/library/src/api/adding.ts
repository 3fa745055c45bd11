import { extname } from "node:path/posix";
import {
  AddDocuments,
  collectionTitlesOf,
  FindMissingDocuments,
  formatOf,
  GetReadingQueue,
  RereadDocuments,
  UploadChunk,
  type Access,
  type AddedFile,
  type BodyOf,
  type FileUpload,
  type RereadFile,
} from "#contracts";
import {
  allSettled,
  CotejoError,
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
import type { Visibility } from "../files/visibility.ts";
import { announce } from "./documents.ts";
import type { Library } from "./library.ts";

/** Leaves room in a reply for the longest names and reasons. */
const CANDIDATE_CHARS = 50_000;

/** What becomes of a file once it is read. */
type Purpose = Placing | "unlisted" | { readonly owner: string } | "reread";

const isPlacing = (purpose: Purpose): purpose is Placing =>
  typeof purpose === "object" && "request" in purpose;
const ownerOf = (purpose: Purpose) =>
  typeof purpose === "object" && "owner" in purpose ? purpose : undefined;

/** A caller with limits adds to one of its collections, which it need not name if it has only one. */
function collectionFor({ collections }: Visibility, named: string | undefined) {
  if (!collections) return named;
  const collection = named ?? (collections.length === 1 ? collections[0] : undefined);
  if (collection && collections.includes(collection)) return collection;
  throw invalid(`Name one of these collections: ${collectionTitlesOf(collections)}.`);
}

/** Those that the caller may not name a file by. A hash must not open another collection's file. */
async function hiddenAmong(visible: Visibility, hashes: string[]): Promise<string[]> {
  if (!visible.collections || hashes.length === 0) return [];
  const known = await visible.versionsWith({ original: { $in: hashes } });
  return hashes.filter((hash) => !known.some(({ original }) => original === hash));
}

/** How clients put files into the library, and have them read again. */
export async function serveAdding(library: Library): Promise<Stop> {
  const { worker, store, catalogue, originals, visibleTo } = library;
  const { bus } = worker;
  const { parsedFiles } = catalogue;
  const uploads = await Uploads.open(store, parsedFiles, originals);

  /** Whatever is written names only what was written before it, so a crash leaves no loose end. */
  async function file(tenant: string, entries: NewEntry[], purpose: Purpose) {
    let placed: Placed[] = entries.map((entry) => ({ entry: entryOf(entry) }));
    let changed = Promise.resolve();
    if (isPlacing(purpose)) {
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
        ownerOf(purpose),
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
    const later = isPlacing(purpose) ? { ...purpose, queued: true } : purpose;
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
          ownerOf(purpose),
        )),
    };
  }

  /** A file that replaces a document takes its name and origin, but keeps its own extension. */
  async function labelled(visible: Visibility, files: readonly FileUpload[], collection?: string) {
    const listing = files.some(({ replaces }) => replaces) && (await visible.listing());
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

  async function reportsOf(visible: Visibility, placed: readonly Placed[]): Promise<AddedFile[]> {
    const listed = placed.some(({ candidates }) => candidates)
      ? (await visible.listing()).files
      : [];
    const sources = new Map(listed.map(({ origin, source }) => [origin, source]));
    let room = CANDIDATE_CHARS;
    const { collections } = visible;
    const shown = (names: string[] | undefined, isShown: (name: string) => boolean) => {
      const kept = collections ? names?.filter(isShown) : names;
      return kept?.length ? kept : undefined;
    };
    return placed.map(({ entry, change, alsoIn, candidates }) => ({
      ...reportOf(entry.name, entry),
      change,
      alsoIn: shown(alsoIn, (name) => collections?.includes(name) ?? true),
      candidates: shown(candidates, (origin) => sources.has(origin))
        ?.map((origin) => ({ source: sources.get(origin) ?? origin, origin }))
        .filter(({ source, origin }) => (room -= source.length + origin.length) > 0),
    }));
  }

  async function add(
    { files, ...options }: BodyOf<typeof AddDocuments>,
    tenant: string,
    access?: Access,
  ) {
    const { id: request = newId(), unlisted, user: owner = access?.user } = options;
    if (unlisted && options.collection) throw invalid("Unlisted files cannot join a collection.");
    if (unlisted && files.some(({ replaces }) => replaces))
      throw invalid("An unlisted file cannot replace a document.");
    const visible = visibleTo(tenant, access);
    const collection = unlisted ? undefined : collectionFor(visible, options.collection);
    // The documents that it may be a version of could be ones that the caller cannot see.
    const unlessAmbiguous = visible.collections ? undefined : options.unlessAmbiguous;
    const [hidden] = await hiddenAmong(
      visible,
      files.flatMap((one) => ("sha256" in one ? one.sha256 : [])),
    );
    if (hidden)
      throw new CotejoError("not_found", `No file with hash ${hidden} was sent. Send it.`);
    const placing = { request, acceptedAt: systemClock.now(), collection, unlessAmbiguous };
    const received = await uploads.receive(tenant, await labelled(visible, files, collection));
    const { set, placed } = await fileAll(
      tenant,
      received,
      unlisted ? (owner ? { owner } : "unlisted") : placing,
      options,
    );
    return { set, files: await reportsOf(visible, placed) };
  }

  async function reread(
    { collection, source, cursor }: BodyOf<typeof RereadDocuments>,
    tenant: string,
    access?: Access,
  ) {
    const listing = await visibleTo(tenant, access).listing();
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
    bus.serve(FindMissingDocuments, async ({ files }, tenant, access) => {
      const missing = await uploads.missing(tenant, files);
      const hidden = await hiddenAmong(
        visibleTo(tenant, access),
        files.map(({ sha256 }) => sha256),
      );
      const isMissing = (hash: string, index: number) =>
        missing.includes(index) || hidden.includes(hash);
      return {
        missing: files.flatMap(({ sha256 }, index) => (isMissing(sha256, index) ? index : [])),
      };
    }),
    bus.serve(AddDocuments, add),
    bus.serve(RereadDocuments, reread),
    bus.serve(GetReadingQueue, async (_, tenant, access) => {
      const isShown = (purpose: Purpose) =>
        !access?.collections ||
        (isPlacing(purpose)
          ? access.collections.includes(purpose.collection ?? "")
          : ownerOf(purpose)?.owner === access.user);
      return { files: await queue.list(tenant, isShown) };
    }),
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
