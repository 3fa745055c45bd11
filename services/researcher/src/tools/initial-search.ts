import type { Gap, Hit, Interruption, OverviewRequest } from "#contracts";
import { Failure, Interrupted, type LeaseClient } from "#model";
import { allSettled } from "#runtime";
import { headed } from "#search";
import type { Sources } from "../sources/sources.ts";
import type { Pages, Web } from "../sources/web.ts";
import { recall, search } from "./built-in.ts";

const NO_PAGES: Pages = { passages: [], rarity: undefined, gaps: [] };

/** Searches and recalls with the question itself, which needs no model to decide. */
export async function initialSearch(
  question: string,
  sources: Sources,
  leases: LeaseClient,
  {
    limit,
    tables = 0,
    recalls = sources.memory,
    overview,
  }: { limit: number; tables?: number; recalls?: boolean; overview?: OverviewRequest },
) {
  leases.report("search", question);
  const input = { query: question };
  const gaps: Gap[] = [];
  const [found, recalled, online] = await allSettled([
    leases
      .tool({ ...search, input }, () => sources.search(question, limit, tables, overview))
      .catch((error: unknown) => {
        throw error instanceof Failure ? new Interrupted("failed", error.message) : error;
      }),
    !recalls
      ? []
      : leases
          .tool({ ...recall, input }, () => sources.recall(question))
          .catch((error: unknown) => {
            if (!(error instanceof Failure || isOutOfBudget(error))) throw error;
            gaps.push({ reason: `Earlier findings were not consulted. ${error.message}` });
            return [];
          }),
    sources.web && searchOnline(question, sources.web, leases),
  ]);
  if (found.documents === 0 && !online)
    gaps.push({ reason: "There are no readable documents to search." });
  const pages = online ?? NO_PAGES;
  return {
    ...found,
    recalled,
    online,
    passages:
      pages.passages.length > 0
        ? await mergeRanked(question, found.passages, pages, sources)
        : found.passages,
    rarity: (found.documents === 0 && pages.rarity) || found.rarity,
    gaps: [...gaps, ...pages.gaps, ...found.gaps],
  };
}

const isOutOfBudget = (error: unknown): error is Interrupted =>
  error instanceof Interrupted && error.interruption.cause === "budget";

/** The documents may still answer, so neither a failed search nor an unaffordable one ends the run. */
async function searchOnline(
  question: string,
  web: Web,
  leases: LeaseClient,
): Promise<Pages & { urls: string[]; failure?: Interruption }> {
  try {
    const { asked } = web;
    if (asked.length === 0) leases.report("web_search", question);
    const urls =
      asked.length > 0
        ? asked
        : await leases.tool({ ...web.uses.search, input: { query: question } }, () =>
            web.search(question),
          );
    return { urls, ...(await web.readFirst(urls, question)) };
  } catch (error) {
    if (isOutOfBudget(error)) return { ...NO_PAGES, urls: [], failure: error.interruption };
    if (!(error instanceof Failure)) throw error;
    const failure = {
      cause: "failed",
      reason: `The web was not searched. ${error.message}`,
    } as const;
    return { ...NO_PAGES, urls: [], failure };
  }
}

/** The scores of separate searches do not compare, so the reranker orders them where there is one. */
async function mergeRanked(
  question: string,
  hits: Hit[],
  pages: Pages,
  sources: Sources,
): Promise<Hit[]> {
  const all = [...hits, ...pages.passages].map((passage) => ({ ...passage, score: 0 }));
  const scores = await sources.score("relevance", question, all.map(headed));
  const logits = new Map(all.map((hit, index) => [hit, scores?.[index]?.logit ?? 0]));
  return all.sort((a, b) => (logits.get(b) ?? 0) - (logits.get(a) ?? 0));
}
