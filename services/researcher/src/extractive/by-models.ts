import { MAX_SCORED_TEXTS, type Claim, type Hit, type Passage } from "#contracts";
import { allSettled } from "#runtime";
import { fold, headed, indexOfCodePoint, isEnglishOrSpanish, languageOf } from "#search";
import type { Sources } from "../sources/sources.ts";
import { answerTypeOf } from "../tools/answer-type.ts";
import { selectByWords } from "./by-words.ts";
import {
  claimsFrom,
  candidatesIn,
  textOf,
  type Candidate,
  type Scored,
} from "./candidate-sentences.ts";

/** In logits, unless noted. Chosen on the data sets of docs/figures.md, for the default models. */
const TUNING = {
  /** How many hits the reranker reads, and how close to the best in the search's score. */
  hits: 3,
  hitMargin: 0.04,
  /** Sentences are read only in passages this close to the best, and better than `hopeless`. */
  passageMargin: 2,
  hopeless: -4,
  /** Under this, the best passage answers only if it has the question's words too. */
  answers: -2,
  /** The reader refuses a question only when it is this sure that there is no answer. */
  noAnswer: -13.5,
  /** How much of its passage's logit a sentence inherits. */
  passage: 0.5,
  /** What it adds to a sentence that the reader's answer is in it. */
  pointedAt: 4,
  /** A sentence answers without its neighbours if it reaches this, or beats its whole passage. */
  sure: 3,
  /** What it adds to a neighbour that one of the two sentences refers to the other. */
  linked: 2,
  /** How close to the best another quote must be, to be given as well. */
  runnerUp: 4,
};

const ASKS_FOR_A_FACT = /\b(who|whom|whose|what|when|where|which|why|how)\b/;
const ASKS_YES_OR_NO =
  /^(is|are|was|were|do|does|did|has|have|had|can|could|may|must|should|will|would)\b/;
const UNMEASURED =
  "Sentences were chosen by their words, since the reranker is measured only in English and Spanish.";

type Scorer = Pick<Sources, "score" | "noteFallback">;
type ScoredHit = Hit & { readonly logit: number };

/** The sentences that the models take for answers, or nothing if the models cannot be used. */
export async function selectByModels(
  question: string,
  { passages: hits, rarity }: { passages: readonly Hit[]; rarity: readonly number[] },
  scorer: Scorer,
): Promise<Claim[] | undefined> {
  const [first] = hits;
  if (!first) return [];
  if (![question, first.text].every(isEnglishOrSpanish)) return scorer.noteFallback(UNMEASURED);
  const close = hits
    .slice(0, TUNING.hits)
    .filter(({ score }) => score > first.score - TUNING.hitMargin);
  const read = await withLogits(close, headed, question, scorer);
  if (!read) return undefined;

  const best = Math.max(...read.map(({ logit }) => logit));
  const passages = read
    .filter(({ logit }) => logit > Math.max(TUNING.hopeless, best - TUNING.passageMargin))
    .sort((a, b) => b.logit - a.logit);
  if (best < TUNING.answers && selectByWords(question, passages, rarity).length === 0) return [];
  // The two models have a process each, so they read at the same time.
  const [answer, sentences] = await allSettled([
    readAnswer(question, passages, scorer),
    readSentences(question, passages, scorer),
  ]);
  return answer === "none" ? [] : sentences && choose(question, passages, sentences, answer);
}

async function withLogits<T>(
  items: T[],
  textFor: (item: T) => string,
  question: string,
  scorer: Scorer,
) {
  const scores = await scorer.score("relevance", question, items.map(textFor));
  return scores && items.map((item, at) => ({ ...item, logit: scores[at]?.logit ?? -Infinity }));
}

interface Pointer {
  readonly passage: Passage;
  readonly index: number;
}

/** The reader knows only English questions whose answer is a stretch of the text. */
export function suitsReader(question: string): boolean {
  const asked = fold(question).trim();
  return (
    languageOf(question) === "en" && ASKS_FOR_A_FACT.test(asked) && !ASKS_YES_OR_NO.test(asked)
  );
}

/** A reranker scores a passage on the right subject highly, even if the fact is not in it. */
async function readAnswer(question: string, passages: readonly Passage[], scorer: Scorer) {
  const inEnglish = passages.every(({ text }) => languageOf(text) === "en");
  if (!inEnglish || !suitsReader(question)) return undefined;
  for (const passage of passages) {
    const text = headed(passage);
    const [score] = (await scorer.score("answer", question, [text])) ?? [];
    if (!score) return undefined;
    const pointed = indexOfCodePoint(text, score.start ?? 0);
    // A table is read as a line for each row.
    const row = passage.structure?.table?.rows.at(-text.slice(pointed).split("\n").length);
    const index = passage.structure?.table
      ? (row?.start ?? -1)
      : pointed - (text.length - passage.text.length);
    if (score.logit > TUNING.noAnswer) return { passage, index };
  }
  return "none";
}

async function readSentences(question: string, passages: readonly ScoredHit[], scorer: Scorer) {
  const all = passages.flatMap((passage) =>
    candidatesIn(passage).map((one) => ({ ...one, inherited: TUNING.passage * passage.logit })),
  );
  // A question in the text is read with its answer. Every other sentence is read alone.
  const units = all.filter(
    (one) => one.kind === "single" || !all.some((s) => holds(one, s) && s.start === one.start),
  );
  const textFor = (one: Candidate) => headed({ heading: one.passage.heading, text: textOf(one) });
  const read = await withLogits(units.slice(0, MAX_SCORED_TEXTS), textFor, question, scorer);
  return read && { all, read };
}

function choose(
  question: string,
  passages: readonly ScoredHit[],
  { all, read }: NonNullable<Awaited<ReturnType<typeof readSentences>>>,
  answer: Pointer | undefined,
): Claim[] {
  const sentences = read.map((one) => {
    const pointedAt =
      one.passage === answer?.passage && one.start <= answer.index && answer.index < one.end;
    return { ...one, score: one.logit + one.inherited + (pointedAt ? TUNING.pointedAt : 0) };
  });
  const enough = Math.min(TUNING.sure, ...passages.slice(0, 1).map(({ logit }) => logit));
  // A yes or a no is in one sentence, and a neighbour would only be something else to send.
  const sure = answerTypeOf({ question }) === "yesno" || read.some(({ logit }) => logit >= enough);
  return claimsFrom(
    sentences.map((one) => ({ ...one, wider: pairsAround(one, all, sentences, sure) })),
    Math.max(...sentences.map(({ score }) => score)) - TUNING.runnerUp,
    question,
  );
}

/**
 * The pairs to quote in place of a sentence, best first. It always comes with a sentence that it
 * leans on. When no sentence answers alone, the answer often spans two, so it brings a neighbour.
 */
function pairsAround(
  one: Scored,
  all: readonly Candidate[],
  sentences: readonly Scored[],
  sure: boolean,
) {
  const pairs = all.filter((pair) => pair.kind !== "single" && holds(pair, one));
  if (sure) return pairs.filter((pair) => pair.kind === "linked" && pair.end === one.end);
  const worth = (pair: Candidate) =>
    (sentences.find((other) => other !== one && holds(pair, other))?.score ?? -Infinity) +
    (pair.kind === "linked" ? TUNING.linked : 0);
  return pairs.sort((a, b) => worth(b) - worth(a));
}

const holds = (pair: Candidate, sentence: Candidate) =>
  sentence.kind === "single" &&
  sentence.passage === pair.passage &&
  (sentence.start === pair.start || sentence.end === pair.end);
