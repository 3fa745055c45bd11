import { z } from "zod";
import type { Client } from "#client";
import { InCollection, MAX_HITS, Question, Scope, SearchDocuments } from "#contracts";
import { invalid } from "#runtime";
import { LIBRARY_TIMEOUT_MS } from "./route.ts";

/** Names its scope as a request for research does. */
export const SearchRequest = z.object({
  query: Question,
  limit: z.int().min(1).max(MAX_HITS).default(10),
  documentSets: Scope,
  collection: InCollection,
});

export async function search(
  client: Client,
  { documentSets, collection, ...rest }: z.output<typeof SearchRequest>,
) {
  if (collection && documentSets) throw invalid("Give collection or documentSets, not both.");
  const scope = collection ? await client.setsOfCollection(collection) : documentSets;
  return client.call(SearchDocuments, { ...rest, scope }, LIBRARY_TIMEOUT_MS);
}
