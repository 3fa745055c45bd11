import { z } from "zod";
import { defineCall } from "./define.ts";
import { LIMITS } from "./limits.ts";
import { Passage } from "./passages.ts";
import { Evidence } from "./evidence.ts";

export const WEB_LIMITS = {
  urlChars: 2_048,
  searchMs: 15_000,
  /** For robots.txt, every redirect and the page's bytes. Reading those bytes comes on top. */
  fetchMs: 20_000,
  /** After decompression. */
  pageBytes: 10 * 1024 * 1024,
  redirects: 5,
} as const;

export const WebProvider = z.enum(["tavily", "brave", "searxng", "wikipedia"]);
export type WebProvider = z.infer<typeof WebProvider>;

export const WebFailure = z.object({
  outcome: z.literal("failed"),
  reason: z.string().describe("Fit for a result's gaps. It holds no query, page text or key"),
  retry: z.boolean().describe("Whether the same call may succeed later"),
  retryAfterMs: z.int().positive().optional(),
  billed: z.boolean().describe("False only when the provider certainly billed nothing"),
  outage: z
    .boolean()
    .describe("Whether the search provider is down, as opposed to refusing this call or account"),
});
export type WebFailure = z.infer<typeof WebFailure>;

export const GetWebProvider = defineCall(
  "api.web-provider",
  "Who answers the searches of a request that has `web`.",
  z.object({}),
  z.object({ provider: WebProvider, host: z.string().describe("Where queries are sent") }),
);

/** Researchers keep to this subject, which a library that is not upgraded yet also answers. */
export const LookUpWebProvider = defineCall(
  "internal.library.web.provider",
  "Who answers web searches.",
  GetWebProvider.body,
  GetWebProvider.reply,
);

const Query = z.string().max(LIMITS.questionChars);

export const SearchWeb = defineCall(
  "internal.library.web.search",
  "The addresses of pages that may answer a query. Each call is at most one billable attempt.",
  z.object({ query: Query, language: z.enum(["en", "es"]), limit: z.int().min(1).max(20) }),
  z.discriminatedUnion("outcome", [
    z.object({ outcome: z.literal("found"), urls: z.array(z.string()).describe("Best first") }),
    WebFailure,
  ]),
);

export const FetchPage = defineCall(
  "internal.library.web.fetch",
  "Read a web page into a snapshot, and give its passages that best match a query.",
  z.object({ url: z.string(), query: Query, limit: z.int().min(1).max(50) }),
  z.discriminatedUnion("outcome", [
    z.object({
      outcome: z.literal("read"),
      source: z.string().describe("The URL after redirects, without secrets"),
      passages: z
        .array(Passage.extend({ page: Evidence.shape.page }))
        .describe("Best first, or the page's opening if none matches"),
      rarity: z.array(z.number()).describe("For each term of the query, from 0 to 1"),
      gap: z.string().optional().describe("Why a part of the page could not be read"),
    }),
    WebFailure.extend({ source: z.string().describe("The URL asked for, without secrets") }),
  ]),
);
