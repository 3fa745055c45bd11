// Which document a file is: a new one, or the next version of one that the library has.
import { collectionTitleOf, formatOf, type AddedFile } from "#contracts";
import { parsedIdOf } from "./parsed-files.ts";
import { endsIn } from "./source-names.ts";
import { entryOf, withAddition, withFile, type FileEntry, type FileRecord } from "./versions.ts";

const CANDIDATES_NAMED = 5;
/** The readers of the versions that kept no originals. */
const EARLY_READERS = [1, 2];

export interface NewEntry extends FileEntry {
  /** The sender named the document that it replaces, whose name and origin it has taken. */
  readonly replacing?: true | undefined;
}

/** What a request says about all of its files. */
export interface Placing {
  readonly request: string;
  readonly acceptedAt: number;
  readonly collection?: string | undefined;
  readonly unlessAmbiguous?: boolean | undefined;
  /** The file waited to be read, and so a later request may have overtaken it. */
  readonly queued?: boolean | undefined;
}

interface Context extends Placing {
  readonly tenant: string;
  readonly now: number;
  /** The origins of the request's files, which are not versions of one another. */
  readonly companions: ReadonlySet<string>;
}

export interface Placed extends Pick<AddedFile, "change" | "alsoIn"> {
  /** The file, under the origin of its document. */
  readonly entry: FileEntry;
  /** The origins of the documents of which it may be a version. */
  readonly candidates?: string[];
}

/** `after` is the record to write, provided that the stored one is still `before`. */
type Decision = Placed & { readonly before?: FileRecord | undefined; readonly after?: FileRecord };

/** `namesakes` are the records, removed or not, that have the file's name or the end of its origin. */
export function place(
  file: NewEntry,
  namesakes: readonly FileRecord[],
  context: Context,
): Decision {
  const { tenant, request, acceptedAt, collection, now } = context;
  const sameOrigin = namesakes.filter(
    ({ origin, addedAs }) => origin === file.origin || (!file.replacing && addedAs === file.origin),
  );
  const live = namesakes.filter(({ removed }) => !removed);

  function outcomeOf(
    document: Pick<FileRecord, "origin" | "collections">,
    change: Placed["change"],
  ): Placed {
    const others = live.filter(({ origin }) => origin !== document.origin);
    const candidates = change === "added" ? candidatesOf(file, others, context) : [];
    const alsoIn = document.collections.filter((name) => name !== collection);
    return {
      entry: entryOf({ ...file, origin: document.origin }),
      change,
      ...(candidates.length > 0 && { candidates }),
      ...(change === "replaced" && alsoIn.length > 0 && { alsoIn }),
    };
  }

  for (const record of sameOrigin) {
    const earlier = record.additions?.find(
      (one) => one.request === request && (!file.original || one.original === file.original),
    );
    if (earlier) return { ...outcomeOf(record, earlier.change), before: record, after: record };
  }

  const addition = { request, acceptedAt, original: file.original };
  const document = documentOf(
    file,
    sameOrigin.filter(({ removed }) => !removed),
    collection,
  );
  if (!document) {
    const origin = freeOrigin(file, live, collection);
    const outcome = outcomeOf({ origin, collections: [] }, "added");
    const { entry, candidates } = outcome;
    if (candidates && context.unlessAmbiguous) return { entry, candidates };
    const before = namesakes.find((record) => record.origin === origin);
    const addedAs = origin === file.origin ? undefined : file.origin;
    const added = { ...addition, change: "added" } as const;
    return {
      ...outcome,
      before,
      after: withFile(before, { ...entry, tenant, collection, addedAs }, now, added),
    };
  }

  // A wrong pick must not cost a readable document its text.
  if (file.replacing && file.status === "unread" && document.status !== "unread")
    return { entry: entryOf(file) };
  // Of a file that was not sent, only the reason is known.
  const isUnsent = !file.original && !file.reading;
  const isSame = isUnsent
    ? !document.reading && document.reason === file.reason
    : hasSameBytes(document, file);
  const outcome = outcomeOf(document, isSame ? "unchanged" : "replaced");
  const isOvertaken = document.additions?.some((one) => one.acceptedAt > acceptedAt);
  if (!isSame && context.queued && isOvertaken) {
    const additions = withAddition(document, { ...addition, change: "unchanged" });
    const after = { ...document, additions };
    return { entry: outcome.entry, change: "unchanged", before: document, after };
  }
  // The same file, unread this time, must not take away the reading or the original that is kept.
  const hasLess = isUnsent || (!file.reading && document.reading);
  const entry = isSame && hasLess ? entryOf({ ...document, name: file.name }) : outcome.entry;
  const replaced = isSame ? undefined : ({ ...addition, change: "replaced" } as const);
  const after = withFile(document, { ...entry, tenant, collection }, now, replaced);
  return { ...outcome, entry, before: document, after };
}

/** Of the documents with a file's origin, the one that the file is a version of. */
function documentOf(file: NewEntry, documents: FileRecord[], collection: string | undefined) {
  if (file.replacing) return documents[0];
  const identical = documents.find((document) => hasSameBytes(document, file));
  if (collection)
    return documents.find(({ collections }) => collections.includes(collection)) ?? identical;
  if (documents.length === 1) return documents[0];
  return identical ?? documents.find(({ collections }) => collections.length === 0);
}

function hasSameBytes(document: FileRecord, { name, original, charset, reading }: FileEntry) {
  if (!original) return reading !== undefined && reading === document.reading;
  if (document.original) return document.original === original;
  // With no original, the id of its reading still tells what it was read from.
  const format = formatOf(name);
  const early = format
    ? EARLY_READERS.map((reader) => parsedIdOf(format, original, charset, reader))
    : [];
  return document.reading !== undefined && [reading, ...early].includes(document.reading);
}

/** What a file's origin has before its name: the folder that was given. */
const rootOf = ({ name, origin }: FileEntry) =>
  origin.endsWith(`/${name}`) ? origin.slice(0, -name.length) : "";

/** The file's own origin, or if that is taken, one such as `[beta]/contract.md`. */
function freeOrigin(file: FileEntry, live: readonly FileRecord[], collection: string | undefined) {
  const root = rootOf(file);
  let origin = file.origin;
  for (let count = 1; live.some((record) => record.origin === origin); count++) {
    const label = collection && count === 1 ? collectionTitleOf(collection) : count + 1;
    origin = `${root}[${label}]/${file.origin.slice(root.length)}`;
  }
  return origin;
}

/** Documents whose path is the file's with more or fewer folders, unless they are clearly apart. */
function candidatesOf(file: FileEntry, others: readonly FileRecord[], context: Context): string[] {
  const { collection, companions, request } = context;
  const root = rootOf(file);
  return others
    .filter((other) => {
      const origin = other.addedAs ?? other.origin;
      const isElsewhere =
        collection && other.collections.length > 0 && !other.collections.includes(collection);
      const cameWithIt =
        (root !== "" && root === rootOf(other) && origin !== file.origin) ||
        (origin !== file.origin && companions.has(origin)) ||
        other.additions?.some((one) => one.request === request);
      const isAlike =
        endsIn(origin, file.name) ||
        endsIn(other.name, file.name) ||
        endsIn(file.origin, other.name);
      return isAlike && !isElsewhere && !cameWithIt;
    })
    .map(({ origin }) => origin)
    .sort()
    .slice(0, CANDIDATES_NAMED);
}
