import type { Passage, Proposal } from "#contracts";
import type { LeaseClient } from "#model";
import type { Sources } from "../sources/sources.ts";
import { withoutUrls } from "../sources/web.ts";
import { initialSearch } from "../tools/initial-search.ts";
import { selectByModels, suitsReader } from "./by-models.ts";
import { selectByWords } from "./by-words.ts";
import { selectFields, selectFromTables } from "./from-tables.ts";

const PASSAGES_TO_EXTRACT_FROM = 8;
/** Enough to hold most tables whole, so that a row is compared with all its rivals. */
const TABLE_PASSAGES = 40;

const distinct = (passages: readonly Passage[]) =>
  passages.filter(
    (p, i) => passages.findIndex((q) => q.snapshot === p.snapshot && q.start === p.start) === i,
  );

/** Free and quick, so it keeps no checkpoint: after a crash it simply runs again. */
export async function extract(
  asked: string,
  sources: Sources,
  leases: LeaseClient,
): Promise<Proposal> {
  // An address says where to look, and is no part of what an answer must say.
  const question = sources.web ? withoutUrls(asked) : asked;
  // In a short command, the reader then loads beside the other models and not after them.
  if (suitsReader(question)) sources.prepareToScore("answer");
  const initial = await initialSearch(question, sources, leases, {
    limit: PASSAGES_TO_EXTRACT_FROM,
    tables: TABLE_PASSAGES,
  });
  const { method, embedded, passages } = initial.retrieval;
  const recalled = initial.recalled.flatMap((fact) => fact.passages);
  const { tables, rarity } = initial;
  const fromTables = selectFromTables(question, distinct([...initial.passages, ...tables]), rarity);
  const selected =
    (fromTables.length > 0 ? fromTables : undefined) ??
    (method === "hybrid" ? await selectByModels(question, initial, sources) : undefined) ??
    selectByWords(question, distinct([...initial.passages, ...recalled]), rarity);
  const claims = selected.length > 0 ? selected : selectFields(question, initial.passages);

  const gaps = [...initial.gaps];
  if (claims.length === 0 && method === "hybrid" && embedded < passages) {
    const reason =
      `Only ${embedded} of ${passages} passages could be searched by meaning so far, and the rest ` +
      "by their words. `cotejo search` waits until all are embedded.";
    gaps.unshift({ reason });
  }
  const interruption = initial.online?.failure;
  return {
    claims,
    answered: claims.length > 0,
    gaps,
    interruption,
    prompts: [],
    retrieval: sources.searched,
  };
}
