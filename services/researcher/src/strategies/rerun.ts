// A rerun keeps the earlier answer, at no cost, if its quotes stand and search finds nothing new.
import type { Bus, Job } from "#bus";
import {
  GetEarlierSearches,
  GetStanding,
  KeepAnswer,
  QUOTES_PER_STANDING,
  type Assignment,
  type Evidence,
  type Hit,
  type SearchRecord,
} from "#contracts";
import { matchesIn, overlap, queryTermsOf } from "#search";
import { markedSentencesOf, marksOfGaps } from "../sources/search-records.ts";
import { Sources } from "../sources/sources.ts";

/** A new sentence in so many first hits counts whatever its words, since meaning put it there. */
const LEADING_HITS = 3;
/** Further down, it must have so many of the query's words. A long query shares two by chance. */
const SHARED_TERMS = { least: 2, share: 1 / 3 };

/** The quotes where they now stand, or nothing if one no longer does. */
export async function relocated(bus: Bus, tenant: string, quotes: readonly Evidence[]) {
  const moved: Evidence[] = [];
  for (let at = 0; at < quotes.length; at += QUOTES_PER_STANDING) {
    const evidence = quotes.slice(at, at + QUOTES_PER_STANDING);
    const { standings } = await bus.call(GetStanding, tenant, { evidence });
    for (const [index, quote] of evidence.entries()) {
      const { state, now } = standings[index] ?? {};
      if (state !== "current" && state !== "kept") return undefined;
      moved.push({ ...quote, ...now });
    }
  }
  return moved;
}

/** Words near a quote can turn its meaning, so any new sentence of its passage counts too. */
function hasNews({ query, seen }: SearchRecord, hits: readonly Hit[], quotes: readonly Evidence[]) {
  const terms = queryTermsOf(query);
  const needed = Math.max(
    Math.min(SHARED_TERMS.least, terms.length),
    SHARED_TERMS.share * terms.length,
  );
  const bearsOnIt = (sentence: string) =>
    matchesIn(terms, sentence).filter(Boolean).length >= needed;
  return hits.some((hit, rank) => {
    const isQuoted = quotes.some((quote) => quote.snapshot === hit.snapshot && overlap(quote, hit));
    return markedSentencesOf(hit)
      .filter(({ mark }) => !seen.includes(mark))
      .some(({ sentence }) => rank < LEADING_HITS || isQuoted || bearsOnIt(sentence));
  });
}

export async function keepsEarlierAnswer(bus: Bus, job: Job, { scope, fence }: Assignment) {
  const { tenant, runId } = job;
  const { searches, evidence } = await bus.call(GetEarlierSearches, tenant, { runId });
  const moved = searches && (await relocated(bus, tenant, evidence));
  if (!searches || !moved) return false;
  const sources = new Sources(bus, job, scope);
  // A quote's document may still be in the library, and no longer among this run's.
  const [inScope] = await sources.citable([{ claim: "", evidence: moved }]);
  if (!inScope) return false;
  for (const search of searches) {
    const { passages, gaps } = await sources.search(search.query, search.limit, search.tables);
    if (hasNews(search, passages, moved) || marksOfGaps(gaps) !== search.gaps) return false;
  }
  return (await bus.call(KeepAnswer, tenant, { runId, fence, moved })).kept;
}
