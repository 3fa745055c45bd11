import { z } from "zod";
import { defineCall, defineEvent } from "./define.ts";
import { Scope } from "./documents.ts";
import { LIMITS } from "./limits.ts";
import { Evidence } from "./evidence.ts";
import { Question } from "./runs.ts";
import { Name } from "./subjects.ts";

export const MEMORY_LIMITS = {
  contentChars: 4_000,
  preferenceChars: 500,
  itemsPerCall: 200,
  /** How many other passages are kept for one fact. */
  alsoIn: 4,
  conflicts: 10,
} as const;

export const NO_RUN = "_none";

export const MemoryType = z.enum([
  "fact",
  "preference",
  "task",
  "note",
  "source",
  "summary",
  "lesson",
]);
export type MemoryType = z.infer<typeof MemoryType>;

export const MemoryStatus = z
  .enum(["active", "quarantined", "superseded", "retracted", "stale"])
  .describe("Only an active item is recalled");
export type MemoryStatus = z.infer<typeof MemoryStatus>;

const Content = z
  .string({ error: "must be text" })
  .trim()
  .min(1, "is empty")
  .max(MEMORY_LIMITS.contentChars, `is longer than ${MEMORY_LIMITS.contentChars} characters`);
const Topic = z.string().trim().min(1, "is empty").max(100);
const Time = z.iso.datetime({ offset: true });
const Quotes = z.array(Evidence).max(LIMITS.quotesPerFinding);
const Viewer = Name.optional().describe("Whose private items count too. Else only shared ones do");

export const Memory = z.object({
  id: Name,
  content: Content,
  type: MemoryType,
  class: z.enum(["episodic", "semantic"]),
  topic: Topic.optional(),
  scope: z.enum(["tenant", "user"]).describe("Shared in the tenant, or private to `user`"),
  user: Name.optional(),
  status: MemoryStatus,
  reason: z.string().max(LIMITS.reasonChars).optional().describe("Why it has this status"),
  trust: z
    .enum(["checked", "stated", "unverified"])
    .describe("Passed by the critic or a reviewer, said by a person, or written by a model"),
  confidence: z.number().min(0).max(1).describe("Set when it is stored. A repeat never raises it"),
  evidence: Quotes.describe("Empty for what a person said, and for lessons"),
  alsoIn: z.array(Quotes).max(MEMORY_LIMITS.alsoIn).optional().describe("Its other evidence"),
  runId: Name.describe(`The run that it came from, or else "${NO_RUN}"`),
  by: z.string().max(200).optional().describe("The person who said it, or who ruled on it"),
  releasedBy: z.string().max(200).optional().describe("Who took it out of quarantine"),
  supersededBy: Name.optional(),
  conflicts: z
    .array(Name)
    .max(MEMORY_LIMITS.conflicts)
    .optional()
    .describe("Active items that contradict it"),
  createdAt: z.iso.datetime(),
  updatedAt: Time,
  expiresAt: Time.optional(),
});
export type Memory = z.infer<typeof Memory>;

const Kinds = z.object({
  types: z.array(MemoryType).optional(),
  topic: Topic.optional().describe("Matched whole, whatever its case and accents"),
});

export const AddMemory = defineCall(
  "api.memory.add",
  "Keep a person's own words. A repeat gives the stored item, and orders are quarantined.",
  z.object({
    content: Content,
    type: MemoryType.optional().describe("When absent, a preference if it is one, or else a note"),
    topic: Topic.optional(),
    user: Name.optional().describe("Makes it private to this user"),
    expiresAt: Time.optional(),
  }),
  Memory,
);

export const Recall = z.object({
  method: z.enum(["lexical", "hybrid"]).describe("By words alone, or by words and meaning"),
  reason: z.string().optional().describe("What could not be used or checked, and why"),
});
export type Recall = z.infer<typeof Recall>;

export const SearchMemory = defineCall(
  "api.memory.search",
  "The active memories that best match a query, best first.",
  Kinds.extend({
    query: Question,
    user: Viewer,
    limit: z.int().min(1).max(50).default(10),
    documentSets: Scope.describe("Leaves out facts whose evidence is not in these sets"),
    web: z.boolean().optional().describe("With `documentSets`, keeps facts from web pages too"),
    wait: z
      .enum(["load", "download"])
      .optional()
      .describe("Answer `unavailable` until the model is loaded and every item is embedded"),
  }),
  z.object({
    memories: z.array(Memory.extend({ score: z.number().describe("Within this search only") })),
    recall: Recall,
  }),
);

const Listing = Kinds.extend({
  status: z.enum([...MemoryStatus.options, "any"]).default("active"),
  limit: z.int().min(1).max(MEMORY_LIMITS.itemsPerCall).default(50),
  cursor: z.string().optional().describe("The last reply's `next`"),
});
const Page = z.object({
  memories: z.array(Memory),
  next: z.string().optional().describe("Absent from the last page. A page before it may be short"),
});

export const ListMemories = defineCall(
  "api.memory.list",
  "A page of memories, newest first.",
  Listing.extend({ user: Viewer }),
  Page,
);

const OfMemory = z.object({ id: Name, user: Viewer });

const OfVersion = OfMemory.extend({
  unlessCorrected: z.boolean().optional().describe("If it has a later version, this is a conflict"),
});

export const GetMemory = defineCall(
  "api.memory.get",
  "One memory, whatever its status, with those that it superseded, newest first.",
  OfMemory,
  Memory.extend({ history: z.array(Memory) }),
);

export const CorrectMemory = defineCall(
  "api.memory.correct",
  "Supersede a memory with a person's words. The reply is the new item, which has its own id.",
  OfVersion.extend({ content: Content }),
  Memory,
);

export const ForgetMemory = defineCall(
  "api.memory.forget",
  "Erase a memory with all its earlier and later versions. The reply is what it held.",
  OfVersion,
  Memory.extend({ erased: z.int().describe("How many versions were erased") }),
);

export const ExportMemories = defineCall(
  "admin.memory.list",
  "A page of the memories of every user, newest first: for an export, or to review a quarantine.",
  Listing,
  Page,
);

export const ImportedMemory = Memory.partial()
  .extend({ content: Content, createdAt: Time.optional() })
  .refine(({ scope, user }) => scope !== "user" || user, "scope `user` needs a `user`")
  .refine(
    ({ type, content }) => type !== "preference" || content.length <= MEMORY_LIMITS.preferenceChars,
    `a preference can have at most ${MEMORY_LIMITS.preferenceChars} characters`,
  );
export type ImportedMemory = z.infer<typeof ImportedMemory>;

export const ImportMemories = defineCall(
  "admin.memory.import",
  "Store exported memories. One that is stored already stays as it is.",
  z.object({ memories: z.array(ImportedMemory).max(MEMORY_LIMITS.itemsPerCall) }),
  z.object({
    added: z.int(),
    quarantined: z.int().describe("Of those added"),
    known: z.int(),
    expired: z.int(),
  }),
);

export const ReviewMemory = defineCall(
  "admin.memory.review",
  "Release a quarantined memory for recall, or discard it so that no run stores it again.",
  z.object({
    id: Name,
    decision: z.enum(["release", "discard"]),
    by: z.string().trim().min(1, "is empty").max(200),
  }),
  Memory,
);

export const MemoriesErased = defineEvent(
  "internal.memory.erased",
  "Items are gone, and every replica must drop them from its index now.",
  z.object({}),
);

const Reminder = z.object({ id: Name, content: z.string(), private: z.boolean().optional() });

export const Briefing = z.object({
  asked: z.string().optional().describe("The question without what it asks to have remembered"),
  preferences: z.array(Reminder).describe("What the requester has said of how to answer"),
  lessons: z.array(Reminder).describe("Unverified notes from failures on similar questions"),
  basis: z
    .string()
    .optional()
    .describe("A fingerprint of all but the question that an answer rests on, if it is known"),
});
export type Briefing = z.infer<typeof Briefing>;

export const GetBriefing = defineCall(
  "internal.memory.brief",
  "What a run should know before it starts.",
  z.object({ question: Question, user: Name.optional(), scope: Scope }),
  Briefing,
);

export const ConfirmMemories = defineCall(
  "internal.memory.confirm",
  "Whether all of these items may still be recalled.",
  z.object({ ids: z.array(Name) }),
  z.object({ active: z.boolean() }),
);

export const StoreLesson = defineCall(
  "internal.memory.lesson",
  "Keep what a researcher made of a failure. Storing it twice keeps one.",
  z.object({ runId: Name, user: Name.optional(), question: Question, lesson: z.string().max(500) }),
  z.object({}),
);
