import { clip } from "#runtime";
import { languageOf, sentencesOf } from "#search";
import type { Assessment } from "./assessment.ts";
import { clausesOf } from "./clauses.ts";
import type { Entailment, Opinion } from "./entailment.ts";
import { measuredLanguageOf } from "./languages.ts";
import { hasOwnFigure, respelled } from "./numbers.ts";
import { disowned, SHOWN_CHARS } from "./rules.ts";
import { CLAUSE, CONTRADICTION, PASS, scoreOf, UNCERTAIN } from "./scoring.ts";
import { placeOf, type Candidate } from "./statements.ts";
import { coverage, strangers, windowsFor, type Window } from "./windows.ts";

/** With its window, a longer sentence could pass the model's 512 tokens, and lose its end unread. */
const MAX_SENTENCE_CHARS = 700;
/** Words find the place poorly across languages, so more of the source is read. */
const TRANSLATED_WINDOWS = 4;
const MAX_SPANS = 4;
const CHECKS = ["numbers", "entailment"];

export const notChecked = (reason: string, window: Window | undefined): Assessment => ({
  verdict: "not_checked",
  score: 0,
  reason,
  checks: ["numbers"],
  spans: window?.chosen.slice(0, MAX_SPANS).map(placeOf) ?? [],
  uncertain: true,
});

interface Inquiry {
  readonly models: Entailment;
  readonly candidates: readonly Candidate[];
  readonly strict: boolean;
}

/** A claim is as good as its worst sentence, and each sentence is read against its own window. */
export async function byInference(claim: string, inquiry: Inquiry): Promise<Assessment> {
  const sentences = statementsIn(claim);
  const all = await Promise.all(sentences.map((sentence) => assess(sentence, claim, inquiry)));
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
function statementsIn(claim: string): string[] {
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

async function assess(sentence: string, claim: string, inquiry: Inquiry): Promise<Assessment> {
  const { models, candidates, strict } = inquiry;
  const [likeliest] = windowsFor(sentence, candidates);
  if (!likeliest) return notChecked("The source has no text to compare.", undefined);
  if (sentence.length > MAX_SENTENCE_CHARS) {
    const reason = `The local model reads sentences of up to ${MAX_SENTENCE_CHARS} characters.`;
    return notChecked(reason, likeliest);
  }
  // A window of a few names says little about the language of its source.
  const sample = [...likeliest.chosen, ...candidates.slice(0, 5)].map(({ text }) => text).join(" ");
  const [ours, theirs] = [measuredLanguageOf(claim), measuredLanguageOf(sample)];
  if (!ours || !theirs) {
    const reason = `The ${ours ? "source" : "claim"} is not in English or Spanish, the only languages in which the local model was measured.`;
    return notChecked(reason, likeliest);
  }
  const translated = ours !== theirs;
  const english = ours === "en" && theirs === "en" && languageOf(likeliest.text) === "en";

  let best: (Opinion & { window: Window; premise: string; score: number }) | undefined;
  let read = 0;
  for (const window of translated ? windowsFor(sentence, candidates, true) : [likeliest]) {
    const premise = window.text;
    const opinion = await models.weigh(premise, respelled(sentence, premise), english);
    const words =
      window.picked && !translated
        ? {
            coverage: coverage(sentence, window.chosen),
            strangers: strangers(sentence, candidates),
          }
        : undefined;
    const score = scoreOf({ ...opinion, words });
    if (!best || score > Math.max(best.score, PASS.usual))
      best = { ...opinion, window, premise, score };
    if (best.score >= PASS.strict || ++read === TRANSLATED_WINDOWS) break;
  }
  if (!best?.window.chosen[0]) return notChecked("The source has no text to compare.", undefined);

  const { window, premise, score, contradiction } = best;
  const [first] = best.window.chosen;
  const ruling = (verdict: Assessment["verdict"], reason: string, shown = score): Assessment => ({
    verdict,
    score: shown,
    reason,
    checks: CHECKS,
    spans: window.chosen.slice(0, MAX_SPANS).map(placeOf),
    uncertain:
      (shown >= UNCERTAIN.from && shown < UNCERTAIN.to) ||
      // The models cannot do sums, and a translated claim's place may not have been found.
      (!window.picked && hasOwnFigure(sentence, premise)) ||
      (translated && window.picked && verdict !== "supported"),
  });
  const passes = score >= PASS.usual;
  if (!passes && contradiction >= CONTRADICTION.claim && mentions(sentence, window, translated)) {
    return ruling("contradicted", `The source says otherwise: "${clip(first.text, SHOWN_CHARS)}"`);
  }

  const clauses = clausesOf(sentence);
  const glances = (clauses.length > 1 ? clauses : []).map(async (clause) => ({
    clause,
    ...(await models.glance(premise, respelled(clause, premise), english)),
  }));
  const parts = (await Promise.all(glances)).sort((a, b) => a.support - b.support);
  const [weakest] = parts;
  if (weakest && weakest.support < (passes ? CLAUSE.fails : 0)) {
    const lowered = Math.min(score, PASS.usual - 0.01);
    const someHold = passes || parts.some(({ support }) => support >= CLAUSE.holds);
    if (someHold) return ruling("partial", partly(weakest.clause), lowered);
  }
  if (!passes) return ruling("unsupported", "The local model does not find this in the source.");
  const denied = disowned(first, first, CHECKS);
  if (denied && !SPEAKS_OF_FALSEHOOD.test(sentence) && sameSign(sentence, first.text))
    return denied;
  if (strict && score < PASS.strict) {
    return ruling(
      "unsupported",
      "The source may support this, but not surely enough for the strict setting.",
    );
  }
  return ruling("supported", "The local model finds that the source entails this.");
}

/** Models call any two unrelated sentences a contradiction. */
const mentions = (sentence: string, { chosen }: Window, translated: boolean) =>
  translated || coverage(sentence, chosen) >= 0.3;

const SPEAKS_OF_FALSEHOOD = /\b(?:myths?|misconceptions?|false|untrue|mitos?|bulos?|fals[oa]s?)\b/i;
const isNegative = (text: string) => /\b(?:not|no|never|nunca)\b|n['’]t\b/i.test(text);
/** A claim that denies a myth agrees with the source. */
const sameSign = (a: string, b: string) => isNegative(a) === isNegative(b);
