import { basename } from "node:path";
import pLimit from "p-limit";
import type { Client } from "#client";
import { LIMITS, SearchDocuments, type Scope } from "#contracts";
import type { Row } from "./row.ts";

const PASSAGES = 5;
const SOURCES = 3;
const SEARCHES_AT_ONCE = 4;
/** The first search of a big library loads its index. */
const SEARCH_MS = 60_000;
const NOT_FOUND = "It cites no source, and none was found for it.";

const citesNothing = ({ evidence, settled }: Row) =>
  evidence.length === 0 && (settled?.verdict ?? "uncited") === "uncited";

export const reopened = (row: Row): Row =>
  citesNothing(row) ? { ...row, settled: undefined } : row;

/** Gives each row that cites nothing the documents that hold the best passages for it. */
export function withFoundSources(client: Client, rows: readonly Row[], scope: Scope, report = "") {
  return pLimit(SEARCHES_AT_ONCE).map(rows, async (row): Promise<Row> => {
    if (!citesNothing(row)) return row;
    const query = row.claim.slice(0, LIMITS.claimChars);
    const { hits } = await client.call(
      SearchDocuments,
      { scope, query, limit: PASSAGES },
      SEARCH_MS,
    );
    // A collection may hold the report itself.
    const others = hits.filter(({ source }) => basename(source) !== basename(report));
    const sources = [...new Set(others.map(({ source }) => source))].slice(0, SOURCES);
    return sources.length > 0
      ? { ...reopened(row), evidence: sources.map((source) => ({ source })) }
      : { ...row, settled: { verdict: "uncited", reason: NOT_FOUND } };
  });
}
