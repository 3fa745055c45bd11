import { z } from "zod";
import { defineCall } from "./define.ts";
import { Scope } from "./documents.ts";
import { Evidence } from "./result.ts";
import { Question } from "./runs.ts";
import { Name } from "./subjects.ts";

export const Memory = z.object({
  id: Name,
  content: z.string(),
  evidence: z.array(Evidence),
  runId: Name.describe("The run in which the critic first passed it"),
  createdAt: z.iso.datetime(),
});
export type Memory = z.infer<typeof Memory>;

export const SearchMemory = defineCall(
  "api.memory.search",
  "The tenant's remembered findings that best match a query.",
  z.object({ query: Question, user: Name.optional(), limit: z.int().min(1).max(20).default(10) }),
  z.object({ memories: z.array(Memory) }),
);

const Reminder = z.object({ id: Name, content: z.string() });

export const Briefing = z.object({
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

export const StoreLesson = defineCall(
  "internal.memory.lesson",
  "Keep what a researcher made of a failure. Storing it twice keeps one.",
  z.object({ runId: Name, user: Name.optional(), question: Question, lesson: z.string().max(500) }),
  z.object({}),
);
