// What each tool takes.
import { z } from "zod";
import {
  BatchRequest,
  CHECK_LIMITS,
  CheckRequest,
  Cited,
  ClaimToCheck,
  CollectionName,
  Question,
  ResearchRequest,
  SearchMemory,
  TextToCheck,
} from "#contracts";
import { SearchRequest } from "../search.ts";

const collection = CollectionName.optional().describe("Use only this collection of the library");

export const ResearchInput = ResearchRequest.pick({
  question: true,
  web: true,
  budgetUsd: true,
  follows: true,
  answerType: true,
  choices: true,
}).extend({
  collection,
  mode: z.literal("local").optional().describe("Answer with a model on this machine, at no cost"),
});

/** More answers than this would not fit in a model's context. */
const MAX_QUESTIONS = 100;

export const BatchInput = ResearchInput.omit({
  question: true,
  follows: true,
  answerType: true,
  choices: true,
}).extend({
  questions: z.array(Question).min(1).max(MAX_QUESTIONS),
  totalBudgetUsd: BatchRequest.shape.totalBudgetUsd,
});

/** Far past what the critic reads. The SDK lists every mistake of a list, however long it is. */
const MAX_LISTED = 100;

export const CheckInput = z.object({
  claims: z
    .array(
      ClaimToCheck.extend({
        id: ClaimToCheck.shape.id.optional(),
        // A set would reach past the documents to which the tools are limited.
        evidence: z
          .array(Cited.omit({ set: true }))
          .max(MAX_LISTED)
          .default([]),
        quotes: ClaimToCheck.shape.quotes
          .unwrap()
          .max(MAX_LISTED)
          .optional()
          .describe(ClaimToCheck.shape.quotes.description ?? ""),
      }),
    )
    .min(1)
    .max(CHECK_LIMITS.claims)
    .describe("Each with its evidence: a source's `text`, or the name of a `source`"),
  ...CheckRequest.pick({ strict: true, fast: true, budgetUsd: true }).shape,
  collection,
});

export const TextInput = TextToCheck.omit({ id: true }).extend(
  CheckInput.omit({ claims: true }).shape,
);

export const SearchInput = SearchRequest.omit({ documentSets: true }).extend({ collection });
export const RecallInput = SearchMemory.body.pick({
  query: true,
  limit: true,
  types: true,
  topic: true,
});
