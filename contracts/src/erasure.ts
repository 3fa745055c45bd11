import { z } from "zod";
import { defineCall, defineEvent } from "./define.ts";
import { RemoveDocument } from "./documents.ts";
import { SnapshotId } from "./evidence.ts";
import { Name } from "./subjects.ts";

/** Give an erasure this long to answer. */
export const ERASURE_TIMEOUT_MS = 180_000;

export const EraseUser = defineCall(
  "admin.erase.user",
  "Erase a user's memories and their history, and what those shaped in the user's runs.",
  z.object({
    user: Name,
    withRuns: z
      .boolean()
      .optional()
      .describe("Also their runs of every kind, and the unlisted files that they sent"),
  }),
  z.object({
    user: Name,
    erased: z.int().describe("Memory items"),
    runs: z.int().optional(),
    files: z.int().optional(),
    unfinished: z.string().optional().describe("Why something may remain. Erase again later"),
  }),
);

export const EraseInRuns = defineCall(
  "internal.erase.in-runs",
  "Remove a user's runs, or only what their private memories may have shaped in them.",
  EraseUser.body,
  z.object({ runs: z.int().optional() }),
);

export const EraseUploads = defineCall(
  "internal.erase.uploads",
  "Remove the unlisted files that a user sent, unless others have them too.",
  z.object({ user: Name }),
  z.object({ files: z.int() }),
);

export const PurgeDocument = defineCall(
  "admin.erase.document",
  "Remove every version of a document for good: its bytes, text and vectors, and all quotes of it.",
  z.object({
    source: RemoveDocument.body.shape.source.describe(
      "It may have been removed already, or be unlisted",
    ),
    id: Name.optional().describe("Sent again with this id, a request means the same document"),
  }),
  z.object({
    source: z.string(),
    versions: z.int(),
    runs: z.int().describe("Those that quoted it, whose findings now say that it was purged"),
    memories: z.int(),
    keptFor: z
      .array(z.string())
      .describe("Documents with the same bytes or text, which stay, as do their quotes"),
  }),
);

export const SNAPSHOTS_PER_PURGE = 5_000;
const Purged = z.object({ snapshots: z.array(SnapshotId).max(SNAPSHOTS_PER_PURGE) });

export const PurgeInRuns = defineCall(
  "internal.purge.runs",
  "Remove the quotes of these texts from runs and decisions. A run that is using one is cancelled.",
  Purged,
  z.object({ runs: z.int() }),
);

export const PurgeInMemory = defineCall(
  "internal.purge.memory",
  "Remove the quotes of these texts from memory, and the facts that have no others.",
  Purged,
  z.object({ memories: z.int() }),
);

export const FindReaders = defineCall(
  "internal.purge.readers",
  "The runs whose checkpoints hold a passage of these texts.",
  Purged,
  z.object({ runIds: z.array(Name) }),
);

export const EraseWork = defineCall(
  "internal.erase.work",
  "Remove the researcher's state of finished runs, and have the others start a new conversation.",
  z.object({ finished: z.array(Name), unfinished: z.array(Name) }),
  z.object({}),
);

export const EraseVerdicts = defineCall(
  "internal.erase.verdicts",
  "Empty the tenant's cache of verdicts, whose reasons can repeat a claim or its source.",
  z.object({}),
  z.object({}),
);

export const CachesDropped = defineEvent(
  "internal.erase.caches",
  "Something was erased, and every replica must drop what it holds of the tenant.",
  z.object({}),
);

const Removed = z.record(z.string(), z.int()).describe("Records removed, by collection");

export const Erasure = z.object({
  tenant: Name,
  complete: z.boolean().describe("False if a role did not answer. Erase again once it runs"),
  removed: Removed,
  messages: z.int().describe("Messages removed from the bus"),
  unanswered: z.array(z.string()).describe("The roles whose data may remain"),
});
export type Erasure = z.infer<typeof Erasure>;

export const EraseTenant = defineCall(
  "admin.erase.tenant",
  "End the tenant's runs, and remove all its data from every service and from the bus.",
  z.object({ confirm: Name.describe("The tenant's name again") }),
  Erasure,
);

export const ErasureStep = z.enum(["hold", "erase", "release"]);
export type ErasureStep = z.infer<typeof ErasureStep>;

export const ErasureOrdered = defineEvent(
  "internal.erase.{id}.ordered",
  "Every replica of every role must take this step of an erasure.",
  z.object({ step: ErasureStep }),
);

export const ErasureReported = defineEvent(
  "internal.erase.{id}.reported",
  "A replica has begun a step of an erasure, or has ended it.",
  z.object({
    step: ErasureStep,
    role: z.string(),
    replica: Name,
    state: z.enum(["begun", "done", "failed"]),
    removed: Removed.default({}),
  }),
);
