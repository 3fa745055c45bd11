// Local mode: search, choose a few lines, and have the model on this machine answer from them.
import { LIMITS, type Assignment, type Hit, type Proposal } from "#contracts";
import type { LeaseClient } from "#model";
import { plural } from "#runtime";
import { headed, languageOf } from "#search";
import { suitsReader } from "../extractive/by-models.ts";
import { selectFromTables } from "../extractive/from-tables.ts";
import { LOCAL_PROMPTS_VERSION } from "../prompts/local.ts";
import type { Sources } from "../sources/sources.ts";
import { withoutUrls } from "../sources/web.ts";
import { answerTypeOf } from "../tools/answer-type.ts";
import { initialSearch } from "../tools/initial-search.ts";
import type { Answerer } from "./answerer.ts";
import type { Line } from "./lines.ts";
import { read, translate } from "./reading.ts";
import { bestLines } from "./recall.ts";

const PASSAGES = 20;
const TABLE_PASSAGES = 40;
/** The language of this many of the best passages is taken for the documents'. */
const LANGUAGE_SAMPLE = 5;
const NEAREST = 3;
/** Questions seldom have the documents' words, so it pays to wait for the search by meaning. */
const EMBEDDING_PATIENCE_MS = 300_000;

export interface LocalParts {
  readonly assignment: Assignment;
  readonly sources: Sources;
  readonly leases: LeaseClient;
  readonly answerer: Answerer;
}

/** It costs no money, so it keeps no checkpoint: after a crash it runs again. */
export async function answerLocally(asked: string, parts: LocalParts): Promise<Proposal> {
  const { assignment, sources, leases, answerer } = parts;
  const { choices } = assignment;
  const type = answerTypeOf({ ...assignment, question: asked });
  try {
    await awaitEmbeddings(parts);
    const { question, translation, hits, found } = await search(asked, parts);
    const cells = selectFromTables(question, distinct([...hits, ...found.tables]), found.rarity);
    const best = await bestLines(question, hits, cells, sources);
    leases.report("read", plural(best.length, "sentence"));
    const { lines, ...reading } =
      best.length > 0
        ? await read(answerer.complete, { question, type, choices }, best)
        : { value: null, lines: [] as Line[] };
    await answerer.endTurn();

    const claims = lines.map(({ claim, evidence }) => ({ claim, evidence }));
    const evidence = claims.flatMap((claim) => claim.evidence).slice(0, LIMITS.quotesPerFinding);
    const nearest = [...lines, ...best.filter((line) => !lines.includes(line))]
      .slice(0, NEAREST)
      .flatMap((line) => line.evidence.at(-1) ?? []);
    const reader = await readerOdds(question, lines, hits, sources);
    return {
      claims,
      answered: claims.length > 0,
      short: { ...reading, type, choices, translation, evidence, nearest, reader },
      gaps: found.gaps,
      interruption: found.online?.failure,
      prompts: [LOCAL_PROMPTS_VERSION],
      retrieval: sources.searched,
    };
  } finally {
    await answerer.endTurn();
  }
}

const distinct = (hits: readonly Hit[]) =>
  [...new Map(hits.toReversed().map((hit) => [hit.snapshot + hit.start, hit])).values()].reverse();

function awaitEmbeddings({ sources, answerer }: LocalParts): Promise<void> {
  const until = Date.now() + EMBEDDING_PATIENCE_MS;
  return answerer.waitFor(async () =>
    (await sources.isIndexed()) || Date.now() > until
      ? { value: undefined }
      : { waiting: "The documents are being embedded, which happens once." },
  );
}

/** Every later step does better in the documents' own language, so the question is put in it. */
async function search(asked: string, { sources, leases, answerer }: LocalParts) {
  const question = sources.web ? withoutUrls(asked) : asked;
  const searchFor = (text: string) =>
    initialSearch(text, sources, leases, {
      limit: PASSAGES,
      tables: TABLE_PASSAGES,
      recalls: false,
    });
  const found = await searchFor(question);
  const languages = found.passages.slice(0, LANGUAGE_SAMPLE).map(({ text }) => languageOf(text));
  const [foreign, ...more] = languages.filter((language) => language !== languageOf(question));
  if (!foreign || 1 + more.length <= languages.length / 2)
    return { question, found, hits: found.passages };

  const translation = await translate(answerer.complete, question, foreign);
  await answerer.endTurn();
  const again = await searchFor(translation);
  const hits = distinct([...again.passages, ...found.passages.slice(0, LANGUAGE_SAMPLE)]);
  return { question: translation, translation, found: again, hits };
}

/** The reader was trained to notice a question that a passage only seems to answer. */
async function readerOdds(
  question: string,
  [line]: readonly Line[],
  hits: readonly Hit[],
  sources: Sources,
) {
  const [quote] = line?.evidence ?? [];
  const passage = hits.find(
    ({ snapshot, start, end }) =>
      snapshot === quote?.snapshot && start <= quote.start && quote.start < end,
  );
  // It knows neither tables nor who "you" is, and takes any such question for unanswerable.
  const suits = suitsReader(question) && !/\byour?\b/i.test(question);
  if (!passage || passage.structure?.table || !suits) return undefined;
  return (await sources.score("answer", question, [headed(passage)]))?.[0]?.logit;
}
