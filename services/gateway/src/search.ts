import { z } from "zod";
import type { Client } from "#client";
import { MAX_HITS, Question, Scope, SearchDocuments } from "#contracts";
import { LIBRARY_TIMEOUT_MS } from "./route.ts";

/** Names its scope as a request for research does. */
export const SearchRequest = z.object({
  query: Question,
  limit: z.int().min(1).max(MAX_HITS).default(10),
  documentSets: Scope,
});

export const search = (client: Client, { documentSets, ...rest }: z.output<typeof SearchRequest>) =>
  client.call(SearchDocuments, { ...rest, scope: documentSets }, LIBRARY_TIMEOUT_MS);
