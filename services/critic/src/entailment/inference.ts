import { ModelUnavailable } from "#local-models";
import { clip, oneLine } from "#runtime";
import { languageOf, sentencesOf, wordsOf, type Language } from "#search";
import type { Decision } from "../claim/case.ts";
import { ownFigureOf } from "../rules/numbers.ts";
import { respelled } from "../rules/respelling.ts";
import { SHOWN_CHARS } from "../rules/rules.ts";
import type { Inquiry } from "../text/inquiry.ts";
import { measuredLanguageOf } from "../text/languages.ts";
import { clausesOf, introductionsOf, placeOf, type Candidate } from "../text/statements.ts";
import { coverage, missingEntities, windowsFor, type Window } from "../text/windows.ts";
import { premiseFor, spanishPremiseFor } from "./framing.ts";
import type { EntailmentModels, Opinion } from "./models.ts";
import {
  CLAUSE,
  CONTRADICTION,
  fastScoreOf,
  PASS,
  RECHECK,
  scoreOf,
  UNCERTAIN,
} from "./scoring.ts";
import { signalsOf, type Signals } from "./signals.ts";

/** With its window, a longer sentence could pass the model's 512 tokens, and lose its end unread. */
const MAX_SENTENCE_CHARS = 700;
/** Words find the place poorly across languages, so more of the source is read. */
const TRANSLATED_WINDOWS = 4;
const MAX_SPANS = 4;
/** The share of a claim's words that a statement must have, to be called its contradiction. */
const LEAST_MENTIONED = 0.3;
/** The models find "Yes." or a bare name entailed by almost anything. */
const LEAST_WORDS = 3;
const NO_STATEMENT = "It is too short to check. Write a full sentence that names its subject.";
const ENTAILED = {
  verdict: "supported",
  reason: "The local model finds that the source entails this.",
} as const;
const BEYOND_RULES = "It goes beyond the words of its source";

const notChecked = (reason: string, window: Window | undefined): Decision => ({
  verdict: "not_checked",
  score: 0,
  reason,
  spans: window?.chosen.slice(0, MAX_SPANS).map(placeOf) ?? [],
  uncertain: true,
});

export interface Reading {
  /** Absent if local models are off. */
  readonly models: EntailmentModels | undefined;
  /** Leave the large model out. */
  readonly fast?: boolean | undefined;
  /** Leave every model out: the claim is `not_checked`, with its likeliest spans. */
  readonly rulesOnly?: boolean | undefined;
  /** Is shown what each score is made from, so that the weights can be fitted. */
  readonly onSignals?: (signals: Signals, language: Language) => void;
}

interface InferenceInput extends Reading, Pick<Inquiry, "candidates" | "hint"> {
  readonly models: EntailmentModels;
}

/** One sentence of a claim, and the languages in which it is read. */
interface SentenceInput extends InferenceInput {
  readonly sentence: string;
  readonly language: Language;
  readonly translated: boolean;
  readonly english: boolean;
}

interface ScoredWindow extends Opinion {
  readonly window: Window;
  readonly score: number;
  /** The large model's log odds, if it was asked. */
  readonly large?: number;
}

export async function byEntailment(inquiry: Inquiry, reading: Reading): Promise<Decision> {
  const { statement, window, candidates, hint } = inquiry;
  const { models, rulesOnly } = reading;
  if (!window) {
    const reason = "The source has no text that could support a claim.";
    return { ...notChecked(reason, window), verdict: "unsupported", uncertain: false, plain: true };
  }
  if (rulesOnly) return notChecked(`${BEYOND_RULES}.`, window);
  if (!models) {
    const reason = `${BEYOND_RULES}, local models are off (COTEJO_LOCAL_MODELS=off), and no model judge checked it.`;
    return notChecked(reason, window);
  }
  try {
    return await byInference(statement, { ...reading, models, candidates, hint });
  } catch (error) {
    if (error instanceof ModelUnavailable) return notChecked(error.message, window);
    throw error;
  }
}

/** A claim is as good as its worst sentence, and each sentence is read against its own window. */
async function byInference(claim: string, input: InferenceInput): Promise<Decision> {
  if (wordsOf(claim).length < LEAST_WORDS) {
    return { ...notChecked(NO_STATEMENT, undefined), verdict: "unsupported", uncertain: false };
  }
  const sentences = claimSentences(claim);
  const all = await Promise.all(sentences.map((sentence) => assess(sentence, claim, input)));
  const worst = all.reduce((a, b) => (rank(b) < rank(a) ? b : a));
  if (all.length === 1) return worst;
  const held = all.filter(({ verdict }) => verdict === "supported");
  if (held.length === all.length) {
    const spans = all.flatMap((one) => one.spans.slice(0, 1));
    return { ...worst, spans, uncertain: all.some(({ uncertain }) => uncertain) };
  }
  if (held.length === 0 || worst.verdict !== "unsupported") return worst;
  return { ...worst, verdict: "partial", reason: partly(sentences[all.indexOf(worst)] ?? claim) };
}

const ORDER = ["contradicted", "not_checked", "unsupported", "partial", "supported"];
const rank = ({ verdict, score }: Decision) => 2 * ORDER.indexOf(verdict) + score;

/** A splitter can take "St." or "Jr." for an end, so a few words are never read alone. */
function claimSentences(claim: string): string[] {
  const isShort = (text: string) => text.split(/\s+/).length < 4;
  const sentences: string[] = [];
  for (const { start, end } of sentencesOf(claim)) {
    const [last, next] = [sentences.at(-1), claim.slice(start, end)];
    const runsOn =
      last &&
      (isShort(last) ||
        isShort(next) ||
        last.endsWith(":") ||
        /^\P{Lu}/u.test(next.replace(/^[¿¡"“«]/, "")));
    sentences.push(runsOn ? `${sentences.pop()} ${next}` : next);
  }
  return sentences.length > 1 ? sentences : [claim];
}

const partly = (missing: string) =>
  `The source supports part of the claim, but not: "${clip(missing, SHOWN_CHARS)}"`;

async function assess(sentence: string, claim: string, input: InferenceInput): Promise<Decision> {
  const [likeliest] = windowsFor(sentence, input.candidates, { hint: input.hint });
  if (!likeliest) return notChecked("The source has no text to compare.", undefined);
  if (sentence.length > MAX_SENTENCE_CHARS) {
    const reason = `The local model reads sentences of up to ${MAX_SENTENCE_CHARS} characters.`;
    return notChecked(reason, likeliest);
  }
  // A window of a few names says little about the language of its source.
  const sample = [...likeliest.chosen, ...input.candidates.slice(0, 5)].map(({ text }) => text);
  const [ours, theirs] = [measuredLanguageOf(claim), measuredLanguageOf(sample.join(" "))];
  if (!ours || !theirs) {
    const reason = `The ${ours ? "source" : "claim"} is not in English or Spanish, the only languages in which the local model was measured.`;
    return notChecked(reason, likeliest);
  }
  const translated = ours !== theirs;
  const english = ours === "en" && theirs === "en" && languageOf(likeliest.text) === "en";
  const sentenceInput = { ...input, sentence, language: ours, translated, english };

  const scored = translated
    ? await pinpointed(sentenceInput, await bestWindow(sentenceInput, likeliest))
    : await scoreWindow(sentenceInput, likeliest);
  const { window } = scored;
  const ownFigure = window.picked
    ? undefined
    : ownFigureOf(respelled(sentence, window.text), window.text);
  const { verdict, reason, against } = await conclude(
    sentenceInput,
    scored,
    ownFigure === "derivable",
  );
  const score = verdict === "supported" ? scored.score : Math.min(scored.score, PASS.usual - 0.01);
  return {
    verdict,
    reason,
    score,
    spans: (against ? [against] : window.chosen.slice(0, MAX_SPANS)).map(placeOf),
    uncertain:
      (score >= UNCERTAIN.from && score < UNCERTAIN.to) ||
      // The models cannot do sums, and a translated claim's place may not have been found.
      ownFigure !== undefined ||
      (translated && window.picked && verdict !== "supported"),
  };
}

async function scoreWindow(sentenceInput: SentenceInput, window: Window): Promise<ScoredWindow> {
  const { models, sentence, candidates, language, english, translated } = sentenceInput;
  const hypothesis = respelled(sentence, window.text);
  const premise = (language === "en" ? premiseFor : spanishPremiseFor)(sentence, window);
  if (!sentenceInput.fast && !translated) {
    const opinion = await models.askLarge(premise, hypothesis, english);
    const signals = signalsOf(hypothesis, window, candidates, opinion);
    sentenceInput.onSignals?.(signals, language);
    return { ...opinion, window, score: scoreOf(signals, language) };
  }
  const opinion = await models.askAll(premise, hypothesis, english);
  const words =
    window.picked && !translated
      ? {
          coverage: coverage(sentence, window.chosen),
          missingEntities: missingEntities(sentence, candidates),
        }
      : undefined;
  return { ...opinion, window, score: fastScoreOf({ ...opinion, words }) };
}

/** The first window that passes. If none does, the likeliest says why. */
async function bestWindow(sentenceInput: SentenceInput, fallback: Window): Promise<ScoredWindow> {
  const failed: ScoredWindow[] = [];
  for (const window of windowsFor(sentenceInput.sentence, sentenceInput.candidates, {
    translated: true,
  })) {
    const scored = await scoreWindow(sentenceInput, window);
    if (scored.score >= PASS.usual) return scored;
    if (failed.push(scored) === TRANSLATED_WINDOWS) break;
  }
  return failed[0] ?? scoreWindow(sentenceInput, fallback);
}

/** Across languages, words cannot tell which statement of a window decided, so the model is asked. */
async function pinpointed(
  { models, sentence }: SentenceInput,
  scored: ScoredWindow,
): Promise<ScoredWindow> {
  const { window, score } = scored;
  if (window.chosen.length === 1) return scored;
  const opinions = await Promise.all(
    window.chosen.map(({ text }) => models.askBest(text, respelled(sentence, text), false)),
  );
  const weights = opinions.map((one) => (score >= PASS.usual ? one.support : one.contradiction));
  const best = window.chosen[weights.indexOf(Math.max(...weights))] ?? window.chosen[0];
  const chosen = [best, ...window.chosen.filter((one) => one !== best)] as const;
  return { ...scored, window: { ...window, chosen } };
}

async function conclude(
  { models, sentence, english, translated }: SentenceInput,
  { window, score, contradiction, large }: ScoredWindow,
  needsArithmetic: boolean,
): Promise<Pick<Decision, "verdict" | "reason"> & { against?: Candidate }> {
  const askBest = (premise: string, words: string) =>
    models.askBest(premise, respelled(words, premise), english);
  const contradictedBy = (against: Candidate) =>
    ({ verdict: "contradicted", reason: saysOtherwise(against), against }) as const;
  const passes = score >= PASS.usual;

  if (!passes && needsArithmetic) {
    const reason = "Its figure may follow from the source's, but the local model cannot tell.";
    return { verdict: "unsupported", reason };
  }
  const isOpposed =
    contradiction >= CONTRADICTION.claim && (large ?? -Infinity) <= CONTRADICTION.large;
  if (!passes && isOpposed && mentions(sentence, window, translated)) {
    return contradictedBy(window.chosen[0]);
  }
  // What follows makes up for what the small models miss.
  if (passes && large !== undefined) return ENTAILED;
  if (passes && window.picked && !translated && score < RECHECK.score) {
    for (const one of window.chosen.slice(0, RECHECK.statements)) {
      if (!mentions(sentence, { chosen: [one] }, false)) continue;
      const alone = await askBest(one.text, sentence);
      if (alone.contradiction >= RECHECK.contradiction) return contradictedBy(one);
    }
  }

  // In a picked window, the count of words has already weighed what is missing.
  const clauses = passes && window.picked && !translated ? [] : clausesOf(sentence);
  const clauseOpinions = (clauses.length > 1 ? clauses : []).map(async (clause) => ({
    clause,
    ...(await askBest(window.text, clause)),
  }));
  const parts = (await Promise.all(clauseOpinions)).sort((a, b) => a.support - b.support);
  const [weakest] = parts;
  const someFail = weakest && weakest.support < (passes ? CLAUSE.fails : CLAUSE.holds);
  if (someFail && (passes || parts.some(({ support }) => support >= CLAUSE.holds))) {
    return { verdict: "partial", reason: partly(weakest.clause) };
  }
  return passes
    ? ENTAILED
    : { verdict: "unsupported", reason: "The local model does not find this in the source." };
}

/** A list item may say the opposite of what it seems to, without the line that introduces it. */
export function saysOtherwise(one: Candidate): string {
  const lines = introductionsOf(one.of, one).map(({ start, end }) => one.of.text.slice(start, end));
  return `The source says otherwise: "${clip(oneLine([...lines.slice(-1), one.text].join(" ")), SHOWN_CHARS)}"`;
}

/** Models call any two unrelated sentences a contradiction. */
const mentions = (sentence: string, { chosen }: Pick<Window, "chosen">, translated: boolean) =>
  translated || coverage(sentence, chosen) >= LEAST_MENTIONED;
