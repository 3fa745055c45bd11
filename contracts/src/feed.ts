// Events reach only those who are listening. The feed is for a service that must miss no result.
import { z } from "zod";
import { defineCall } from "./define.ts";
import { Result } from "./result.ts";
import { RunSummary } from "./runs.ts";

const Cursor = z.string().regex(/^\d{1,15}$/, "is not one that the feed gave");

export const FeedEntry = RunSummary.extend({
  cursor: Cursor.describe("Keep it once you have handled this run, and resume from it"),
  result: Result,
});
export type FeedEntry = z.infer<typeof FeedEntry>;

export const ReadFeed = defineCall(
  "api.feed",
  "Finished runs, each once, in an order that never changes. With no cursor, from the first.",
  z.object({ cursor: Cursor.optional(), limit: z.int().min(1).max(100).default(20) }),
  z.object({
    runs: z.array(FeedEntry),
    cursor: Cursor.describe("Where to resume after this page"),
    next: Cursor.optional().describe("The same, unless the page is the last for now"),
  }),
);
