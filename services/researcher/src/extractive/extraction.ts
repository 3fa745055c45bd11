import type { Passage, Proposal } from "#contracts";
import type { LeaseClient } from "#model";
import { firstLook } from "../tools/initial-search.ts";
import { selectWithModels, suitsReader } from "./by-models.ts";
import { selectAnswers } from "./by-words.ts";
import type { Sources } from "../sources/sources.ts";
import { withoutUrls } from "../sources/web.ts";

const PASSAGES_TO_EXTRACT_FROM = 8;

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
  const look = await firstLook(question, sources, leases, PASSAGES_TO_EXTRACT_FROM);
  const { method, embedded, passages } = look.retrieval;
  const recalled = look.recalled.flatMap((fact) => fact.passages);
  const claims =
    (method === "hybrid" ? await selectWithModels(question, look, sources) : undefined) ??
    selectAnswers(question, distinct([...look.passages, ...recalled]), look.rarity);

  const gaps = [...look.gaps];
  if (claims.length === 0 && method === "hybrid" && embedded < passages) {
    const reason =
      `Only ${embedded} of ${passages} passages could be searched by meaning so far, and the rest ` +
      "by their words. `cotejo search` waits until all are embedded.";
    gaps.unshift({ reason });
  }
  const interruption = look.online?.failure;
  return {
    claims,
    answered: claims.length > 0,
    gaps,
    interruption,
    prompts: [],
    retrieval: sources.searched,
  };
}
