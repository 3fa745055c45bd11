import { z } from "zod";
import { defineCall, defineEvent } from "./define.ts";
import { LIMITS } from "./limits.ts";
import { Evidence, SnapshotId } from "./evidence.ts";
import { CollectionName, Name } from "./subjects.ts";

export * from "./formats.ts";

export const Scope = z
  .array(Name)
  .max(LIMITS.setsPerRun)
  .optional()
  .describe("Sets from api.documents.add. When absent, all of the tenant's documents");
export type Scope = z.infer<typeof Scope>;

export const InCollection = CollectionName.optional().describe(
  "Only this collection's files as they are now, in place of `documentSets`",
);

const MAX_CHUNKS = LIMITS.fileBytes / LIMITS.chunkBytes;

export const UploadChunk = defineCall(
  "api.documents.upload",
  "Store one chunk of a file that is too big for a message. Chunks are kept for a day.",
  z.object({
    upload: Name.describe("An id of your choice, used for this one file"),
    index: z.int().min(0).lt(MAX_CHUNKS),
    base64: z.base64().max(Math.ceil(LIMITS.chunkBytes / 3) * 4),
  }),
  z.object({}),
);

const Source = z.string().min(1).describe("A source as it is listed, or a file's origin");

const FileName = z.object({
  name: z.string().min(1).max(LIMITS.nameChars).describe("The source that citations show"),
  origin: z
    .string()
    .max(LIMITS.nameChars)
    .optional()
    .describe("What identifies the file, such as its full path. It is a label, and never opened"),
});

export const NewFile = FileName.extend({
  replaces: Source.max(2 * LIMITS.nameChars)
    .optional()
    .describe("The source or origin of the document that it replaces, whatever its own name is"),
});

const hashed = {
  sha256: z.hash("sha256").lowercase().describe("Of the file's bytes, in hexadecimal"),
};

export const FindMissingDocuments = defineCall(
  "api.documents.missing",
  "Which of these files must be sent. The others can be added by their hash.",
  z.object({ files: z.array(FileName.extend(hashed)).max(LIMITS.filesPerSet) }),
  z.object({ missing: z.array(z.int()).describe("Indexes into `files`") }),
);

export const FileUpload = z.union(
  [
    NewFile.extend({ text: z.string() }),
    NewFile.extend({ base64: z.base64() }),
    NewFile.extend({ upload: Name, chunks: z.int().min(1).max(MAX_CHUNKS) }),
    NewFile.extend(hashed),
    NewFile.extend({
      unread: z.string().max(LIMITS.reasonChars).describe("Why the client could not send it"),
    }),
  ],
  { error: "needs a name, and one of text, base64, sha256, or upload with chunks" },
);
export type FileUpload = z.infer<typeof FileUpload>;

export const FileReport = z.object({
  source: z.string(),
  status: z.enum(["read", "partial", "unread"]),
  reason: z.string().optional().describe("What could not be read, and what to do about it"),
});
export type FileReport = z.infer<typeof FileReport>;

export const AddedFile = FileReport.extend({
  change: z
    .enum(["added", "replaced", "unchanged"])
    .optional()
    .describe("What the file did to the library. Absent if it was left out of it"),
  candidates: z
    .array(z.object({ source: z.string(), origin: z.string() }))
    .optional()
    .describe("Documents of which it may be a new version. None of them was replaced"),
  alsoIn: z
    .array(Name)
    .optional()
    .describe("The other collections of the document that it replaced, which have it now too"),
});
export type AddedFile = z.infer<typeof AddedFile>;

export const AddDocuments = defineCall(
  "api.documents.add",
  "Read files into the tenant's library. The set names these versions of them for good.",
  z.object({
    files: z.array(FileUpload).max(LIMITS.filesPerSet),
    collection: CollectionName.optional().describe("A collection for the files to join"),
    unlisted: z
      .boolean()
      .optional()
      .describe("Only the set names the files: they do not join the library that questions search"),
    unlessAmbiguous: z
      .boolean()
      .optional()
      .describe("Leave out a file that has `candidates`, so that a person can be asked about it"),
    user: Name.optional().describe("Whose unlisted files they are, to read and to erase"),
    id: Name.optional().describe("Sent again with this id, a request gets the same reports"),
  }),
  z.object({ set: Name, files: z.array(AddedFile) }),
);

export const FileInQueue = z.object({
  source: z.string(),
  origin: z.string(),
  state: z.enum(["waiting", "reading"]),
  page: z.int().optional().describe("How many pages have been read"),
  pages: z.int().optional(),
});
export type FileInQueue = z.infer<typeof FileInQueue>;

export const GetReadingQueue = defineCall(
  "api.documents.queue",
  "The files that are being read, and then those that wait, as many as fit in a message.",
  z.object({}),
  z.object({ files: z.array(FileInQueue) }),
);

export const ListedDocument = FileReport.extend({
  origin: z.string(),
  snapshot: SnapshotId.optional().describe("Absent if it has no text, or is JSON Lines"),
  collections: z.array(Name),
});
export type ListedDocument = z.infer<typeof ListedDocument>;

const Paged = z.object({ cursor: z.string().optional().describe("The last reply's `next`") });
const Page = z.object({ next: z.string().optional().describe("Absent from the last page") });

export const ListDocuments = defineCall(
  "api.documents.list",
  "A page of the tenant's files, in order of origin.",
  Paged.extend({ collection: CollectionName.optional() }),
  Page.extend({ files: z.array(ListedDocument) }),
);

export const ShowDocument = defineCall(
  "api.documents.show",
  "A chunk of the text of a file or a row as it is now, or of any snapshot.",
  Paged.extend({
    source: Source.optional(),
    snapshot: SnapshotId.optional().describe("With this, `source` is only a label"),
    set: Name.optional().describe("The set that holds `source`, in place of the library"),
  }),
  Page.extend({ ...FileReport.shape, snapshot: SnapshotId.optional(), text: z.string() }),
);

export const GetOriginal = defineCall(
  "api.documents.original",
  "A chunk of the bytes of a file as it is now, or of the file that a snapshot was read from.",
  Paged.extend({
    source: Source.optional(),
    snapshot: SnapshotId.optional(),
    set: ShowDocument.body.shape.set,
  }),
  Page.extend({
    name: z.string(),
    ...hashed,
    bytes: z.int().describe("The size of the whole file"),
    base64: z.base64(),
  }),
);

export const RereadFile = FileReport.extend({
  outcome: z
    .enum(["reread", "current", "no_original", "failed"])
    .describe("After any but `reread` the document is as it was. `reason` says why one `failed`"),
});
export type RereadFile = z.infer<typeof RereadFile>;

export const RereadDocuments = defineCall(
  "api.documents.reread",
  "Apply today's reader to a page of the stored files: all, a collection's, or one.",
  Paged.extend({ collection: CollectionName.optional(), source: Source.optional() }),
  Page.extend({ files: z.array(RereadFile) }),
);

export const RemoveDocument = defineCall(
  "api.documents.remove",
  "Take a file out of the library. Its snapshots and originals stay, for the results and sets that name them.",
  z.object({
    source: Source,
    collection: CollectionName.optional().describe("Take it out of this collection only"),
  }),
  FileReport,
);

export const ResolveCollection = defineCall(
  "api.documents.resolve",
  "The sets that hold a collection's files as they are now, for a request's `documentSets`.",
  z.object({ collection: CollectionName }),
  z.object({ documentSets: Scope.unwrap() }),
);

export const RenewSets = defineCall(
  "api.documents.renew",
  "These sets, with those that came from a collection exchanged for its files as they are now.",
  ResolveCollection.reply.extend({
    everyFile: z
      .boolean()
      .optional()
      .describe("Also give the other sets' files their current versions"),
  }),
  ResolveCollection.reply,
);

export const SplitDocuments = defineCall(
  "api.documents.split",
  "A page of the documents in a scope, each in a set of its own. A JSON Lines row is a document.",
  Paged.extend({ documentSets: Scope }),
  Page.extend({ documents: z.array(z.object({ source: z.string(), set: Name })) }),
);

export const DocumentChanged = defineEvent(
  "document.changed",
  "A file was added, changed or removed. It is published at least once, under one `ce-id`.",
  ListedDocument.extend({
    change: z.enum(["added", "changed", "removed"]),
    version: z.int().describe("Counts the changes to this origin, from 1"),
    previousSnapshot: SnapshotId.optional(),
  }),
);

/** Whether a quote is of a web page or a tool's output, which belong to no set of documents. */
export const isFromOutside = ({ source }: Evidence) => /^(?:https?|mcp):\/\//.test(source);

export const Standing = z.object({
  state: z
    .enum(["current", "kept", "changed", "removed", "untracked"])
    .describe(
      "`kept`: the document changed, and still has the quote. `changed`: it no longer has it. " +
        "`untracked`: a web page, or text that was never in this library",
    ),
  now: Evidence.optional().describe("The kept quote, or the sentence most like a changed one"),
});
export type Standing = z.infer<typeof Standing>;

export const QUOTES_PER_STANDING = 50;

export const GetStanding = defineCall(
  "api.documents.standing",
  "For each quote of an earlier finding, whether its document still says it.",
  z.object({ evidence: z.array(Evidence).max(QUOTES_PER_STANDING) }),
  z.object({ standings: z.array(Standing) }),
);

/** Enough of a snapshot's id, or of a source's digest, to sort memories by scope, so that a large scope fits in a message. */
export const markOf = (hash: string) => hash.slice(-12);

export const ConfineScope = defineCall(
  "internal.library.confine",
  "A scope that the caller may read: these sets, or else those of its collections.",
  z.object({ scope: Scope }),
  z.object({ scope: Scope }),
);

export const DescribeScope = defineCall(
  "internal.library.scope",
  "A fingerprint of the names and texts in a scope.",
  z.object({ scope: Scope, withMarks: z.boolean().default(false) }),
  z.object({
    fingerprint: z.string(),
    marks: z
      .array(z.string())
      .optional()
      .describe("Of each snapshot and source, unless there are too many"),
  }),
);
