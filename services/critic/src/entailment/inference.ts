import { clip, oneLine } from "#runtime";
import { languageOf, sentencesOf, wordsOf } from "#search";
import type { Assessment } from "../claim/case.ts";
import { ownFigureOf, respelled } from "../rules/numbers.ts";
import { byDenial, SHOWN_CHARS } from "../rules/rules.ts";
import { measuredLanguageOf } from "../text/languages.ts";
import { clausesOf, introductionsOf, placeOf, type Candidate } from "../text/statements.ts";
import { coverage, missingEntities, windowsFor, type Window } from "../text/windows.ts";
import type { EntailmentModels, Opinion } from "./models.ts";
import { CLAUSE, CONTRADICTION, PASS, scoreOf, RECHECK, UNCERTAIN } from "./scoring.ts";

/** With its window, a longer sentence could pass the model's 512 tokens, and lose its end unread. */
const MAX_SENTENCE_CHARS = 700;
/** Words find the place poorly across languages, so more of the source is read. */
const TRANSLATED_WINDOWS = 4;
const MAX_SPANS = 4;
/** The share of a claim's words that a statement must have, to be called its contradiction. */
const LEAST_MENTIONED = 0.3;
const TOO_UNSURE = "The source may support this, but not surely enough for the strict setting.";
/** The models find "Yes." or a bare name entailed by almost anything. */
const LEAST_WORDS = 3;
const NO_STATEMENT = "It is too short to check. Write a full sentence that names its subject.";
const CHECKS = ["numbers", "entailment"];

export const notChecked = (reason: string, window: Window | undefined): Assessment => ({
  verdict: "not_checked",
  score: 0,
  reason,
  checks: ["numbers"],
  spans: window?.chosen.slice(0, MAX_SPANS).map(placeOf) ?? [],
  uncertain: true,
});

interface InferenceInput {
  readonly models: EntailmentModels;
  readonly candidates: readonly Candidate[];
  readonly strict: boolean;
}

/** One sentence of a claim, and the languages in which it is read. */
interface SentenceInput extends InferenceInput {
  readonly sentence: string;
  readonly translated: boolean;
  readonly english: boolean;
}

interface ScoredWindow extends Opinion {
  readonly window: Window;
  readonly score: number;
}

/** A claim is as good as its worst sentence, and each sentence is read against its own window. */
export async function byInference(claim: string, input: InferenceInput): Promise<Assessment> {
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
const rank = ({ verdict, score }: Assessment) => 2 * ORDER.indexOf(verdict) + score;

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

async function assess(sentence: string, claim: string, input: InferenceInput): Promise<Assessment> {
  const [likeliest] = windowsFor(sentence, input.candidates);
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
  const sentenceInput = { ...input, sentence, translated, english };

  const scored = translated
    ? await pinpointed(sentenceInput, await bestWindow(sentenceInput, likeliest))
    : await scoreWindow(sentenceInput, likeliest);
  const { window } = scored;
  const ownFigure = window.picked ? undefined : ownFigureOf(sentence, window.text);
  const { verdict, reason, against } = await conclude(
    sentenceInput,
    scored,
    ownFigure === "derivable",
  );
  const [first] = window.chosen;
  const denied = verdict === "supported" && byDenial(first, first, CHECKS);
  if (denied && !SPEAKS_OF_FALSEHOOD.test(sentence) && sameSign(sentence, first.text))
    return denied;

  const score = verdict === "supported" ? scored.score : Math.min(scored.score, PASS.usual - 0.01);
  const tooUnsure = verdict === "supported" && input.strict && score < PASS.strict;
  return {
    ...(tooUnsure ? { verdict: "unsupported", reason: TOO_UNSURE } : { verdict, reason }),
    score,
    checks: CHECKS,
    spans: (against ? [against] : window.chosen.slice(0, MAX_SPANS)).map(placeOf),
    uncertain:
      (score >= UNCERTAIN.from && score < UNCERTAIN.to) ||
      // The models cannot do sums, and a translated claim's place may not have been found.
      ownFigure !== undefined ||
      (translated && window.picked && verdict !== "supported"),
  };
}

async function scoreWindow(sentenceInput: SentenceInput, window: Window): Promise<ScoredWindow> {
  const { models, sentence, candidates, english, translated } = sentenceInput;
  const opinion = await models.askAll(window.text, respelled(sentence, window.text), english);
  const words =
    window.picked && !translated
      ? {
          coverage: coverage(sentence, window.chosen),
          missingEntities: missingEntities(sentence, candidates),
        }
      : undefined;
  return { ...opinion, window, score: scoreOf({ ...opinion, words }) };
}

/** The first window that passes. If none does, the likeliest says why. */
async function bestWindow(sentenceInput: SentenceInput, fallback: Window): Promise<ScoredWindow> {
  const failed: ScoredWindow[] = [];
  for (const window of windowsFor(sentenceInput.sentence, sentenceInput.candidates, true)) {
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
  { window, score, contradiction }: ScoredWindow,
  needsArithmetic: boolean,
): Promise<Pick<Assessment, "verdict" | "reason"> & { against?: Candidate }> {
  const askBest = (premise: string, words: string) =>
    models.askBest(premise, respelled(words, premise), english);
  const contradictedBy = (against: Candidate) =>
    ({ verdict: "contradicted", reason: saysOtherwise(against), against }) as const;
  const passes = score >= PASS.usual;

  if (!passes && needsArithmetic) {
    const reason = "Its figure may follow from the source's, but the local model cannot tell.";
    return { verdict: "unsupported", reason };
  }
  if (!passes && contradiction >= CONTRADICTION.claim && mentions(sentence, window, translated)) {
    return contradictedBy(window.chosen[0]);
  }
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
    ? { verdict: "supported", reason: "The local model finds that the source entails this." }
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

const SPEAKS_OF_FALSEHOOD = /\b(?:myths?|misconceptions?|false|untrue|mitos?|bulos?|fals[oa]s?)\b/i;
const isNegative = (text: string) => /\b(?:not|no|never|nunca)\b|n['’]t\b/i.test(text);
/** A claim that denies a myth agrees with the source. */
const sameSign = (a: string, b: string) => isNegative(a) === isNegative(b);
