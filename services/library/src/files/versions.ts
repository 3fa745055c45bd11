import type { AddedFile, BodyOf, DocumentChanged } from "#contracts";
import { digest } from "#runtime";
import type { ReadStatus } from "../readers/contents.ts";

/** One version of one file. */
export interface FileEntry extends ReadStatus {
  readonly name: string;
  readonly origin: string;
  /** Absent when nothing could be read. */
  readonly reading?: string | undefined;
  /** Present when the file is one document. */
  readonly snapshot?: string | undefined;
  /** The hash of its bytes. Absent if they were not sent, or came before originals were kept. */
  readonly original?: string | undefined;
  /** How its bytes are decoded, when the sender said so. */
  readonly charset?: string | undefined;
}

/** A request that brought a document new contents. They changed nothing if later ones came first. */
export interface Addition {
  readonly request: string;
  readonly acceptedAt: number;
  readonly original?: string | undefined;
  readonly change: NonNullable<AddedFile["change"]>;
}

export type Change = BodyOf<typeof DocumentChanged>;

/** The current version of a file. A removed one stays, so that its count of changes goes on. */
export interface FileRecord extends FileEntry {
  readonly tenant: string;
  readonly collections: string[];
  /** The origin that it came with, if another document had that one. */
  readonly addedAs?: string | undefined;
  /** The last parts of its name and its origin, by which a new file finds its namesakes. */
  readonly fileNames?: string[] | undefined;
  /** The latest few, so that a request which is sent again changes nothing. */
  readonly additions?: Addition[] | undefined;
  readonly removed?: true | undefined;
  /** The last request that purged it. */
  readonly purgedBy?: string | undefined;
  readonly changes: number;
  /** Events are written with the change that causes them, and dropped once published. */
  readonly unsent: Change[];
  readonly unsentSince?: number | undefined;
}

const ADDITIONS_KEPT = 4;

/** macOS spells the accents in file names in its own way. */
export const fileNamesOf = ({ name, origin }: FileEntry) => [
  ...new Set([name, origin].map((path) => path.slice(path.lastIndexOf("/") + 1).normalize())),
];

export function entryOf(file: FileEntry): FileEntry {
  const { name, origin, status, reason, reading, snapshot, original, charset } = file;
  return {
    name,
    origin,
    status,
    ...(reason && { reason }),
    ...(reading && { reading }),
    ...(snapshot && { snapshot }),
    ...(original && { original }),
    ...(charset && { charset }),
  };
}

export const withAddition = (old: FileRecord | undefined, addition: Addition) =>
  [...(old?.additions ?? []), addition].slice(-ADDITIONS_KEPT);

/** The record after a file is added. It is the same object if nothing is new. */
export function withFile(
  old: FileRecord | undefined,
  file: FileEntry & Pick<FileRecord, "tenant" | "addedAs"> & { collection?: string | undefined },
  now: number,
  addition?: Addition,
): FileRecord {
  const live = old?.removed ? undefined : old;
  const collections = [...(live?.collections ?? [])];
  if (file.collection && !collections.includes(file.collection)) collections.push(file.collection);
  const isSame =
    collections.length === live?.collections.length &&
    digest(entryOf(live)) === digest(entryOf(file));
  if (isSame) return live;
  const next = {
    ...entryOf(file),
    tenant: file.tenant,
    collections,
    addedAs: live ? live.addedAs : file.addedAs,
    fileNames: fileNamesOf(file),
    additions: addition ? withAddition(old, addition) : old?.additions,
  };
  return changed(old, next, live ? "changed" : "added", now);
}

/** The record after a file leaves one collection, or else the library. */
export function withoutFile(old: FileRecord, collection: string | undefined, now: number) {
  if (old.removed || (collection && !old.collections.includes(collection))) return old;
  if (!collection) return changed(old, { ...old, collections: [], removed: true }, "removed", now);
  const collections = old.collections.filter((name) => name !== collection);
  return changed(old, { ...old, collections }, "changed", now);
}

export function purged(record: FileRecord): FileRecord {
  const { tenant, name, origin, fileNames, changes, unsent, unsentSince, purgedBy } = record;
  const kept = { tenant, name, origin, fileNames, changes, unsent, unsentSince, purgedBy };
  return { ...kept, status: "unread", collections: [], removed: true };
}

export function withSent(record: FileRecord, upToVersion: number): FileRecord {
  const unsent = record.unsent.filter(({ version }) => version > upToVersion);
  return { ...record, unsent, unsentSince: unsent.length > 0 ? record.unsentSince : undefined };
}

function changed(
  old: FileRecord | undefined,
  next: Omit<FileRecord, "changes" | "unsent">,
  change: Change["change"],
  now: number,
): FileRecord {
  const { name: source, origin, status, reason, collections } = next;
  const version = (old?.changes ?? 0) + 1;
  const event: Change = {
    change,
    version,
    source,
    origin,
    status,
    reason,
    collections,
    snapshot: next.removed ? undefined : next.snapshot,
    previousSnapshot: old?.removed ? undefined : old?.snapshot,
  };
  const unsent = [...(old?.unsent ?? []), event];
  return { ...next, changes: version, unsent, unsentSince: old?.unsentSince ?? now };
}
