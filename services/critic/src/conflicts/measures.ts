// Finds two sentences that set the same measure to different figures, in whatever words.
import { fold, languageOf, sentencesOf, termsOf, wordsOf } from "#search";
import { amountsIn } from "../rules/ownership.ts";
import { agree, type Quantity } from "../rules/quantities.ts";
import { isConversion } from "../rules/respelling.ts";
import {
  couldShareSubject,
  coreOf,
  grouped,
  PRONOUN,
  topicOf,
  type SentenceInContext,
} from "./subjects.ts";

/** Words with which any rule sets a figure. They say nothing of what it is about. */
const SETTING = new Set(
  [
    ...termsOf(
      `cap capped limit limited maximum minimum ceiling exceed least less longer later set fixed stands
      amount rate total cost spend spending expense price fee charge allowance budget claim reimburse cover
      period length long last time deadline allowed get give given need due per every take make made company
      employees paid pay accept come include offer provide daily weekly monthly size`,
      "en",
    ),
    ...termsOf(
      `tope límite limitado limita máximo mínimo superar exceder menos fijado asciende importe coste cuesta
      gasto precio plazo periodo duración dura longitud admite acepta tener empresa`,
      "es",
    ),
  ].map(grouped),
);
const RATE =
  /^(?: \S+)?(?: (?:a|an|per|each|por|al|a la|cada) |\/)(night|day|week|month|year|hour|person|mile|kilomet|km|noche|dia|semana|mes|año|hora|persona)/;
const AT_LEAST = /\b(?:at least|minimum|or more|no (?:less|fewer|shorter)|al menos|minim[oa])\b/;
const AT_MOST =
  /\b(?:at most|maximum|up to|cap(?:ped)?|limit\w*|not exceed|no (?:more|longer)|maxim[oa]|hasta|tope)\b/;
/** What narrows a rule to some cases, as in "for managers" or "in London". */
const NARROWED =
  /\b(?:for|in|outside|inside|para|en|fuera de) (?:(?:the|an?|el|la|los|las) )?(\p{L}+)/gu;

/** What is done with a thing. A sentence that lacks one of these is about something else. */
const ACTIONS = new Set(termsOf("keep delete", "en").map(grouped));
/** Two events can differ in a figure, and both have happened. */
const IN_THE_PAST = /\b(?:was|were|had|fue|fueron|era|eran|tenia|habia)\b/;
/** How many content words one sentence may add to the other. */
const MOST_ADDED = 2;

/** Whether words of its own narrow a sentence's subject: "draft invoices", "notice for managers". */
function isNarrowed(text: string, own: readonly string[], shared: readonly string[]): boolean {
  const isIn = (terms: readonly string[], word = "") =>
    terms.length > 0 && topicOf(word).some((term) => terms.includes(term));
  const words = wordsOf(text);
  const side = languageOf(text) === "es" ? -1 : 1;
  return (
    [...text.matchAll(NARROWED)].some(([, word]) => isIn(own, word)) ||
    words.some((word, at) => isIn(own, word) && isIn(shared, words[at + side]))
  );
}

interface Measure {
  readonly figure: Quantity;
  /** What the figure counts, and how often. */
  readonly kind: string;
  readonly rate: string | undefined;
  readonly terms: readonly string[];
}

function measureIn(text: string): Measure | undefined {
  const core = coreOf({ text });
  const [figure, second] = amountsIn(core);
  if (!figure || second || figure.bound === "near") return undefined;
  const counted = /^[ -](\p{L}{4,})/u.exec(figure.after)?.[1] ?? "";
  const counts = figure.unit?.dimension ?? termsOf(counted)[0];
  const kind = counts && (/\b(?:every|cada) $/.test(figure.before) ? `every ${counts}` : counts);
  const rate = RATE.exec(figure.after)?.[1];
  const own = new Set(topicOf(`${figure.unitWords ?? counted} ${rate ?? ""}`));
  const terms = topicOf(core).filter((term) => !SETTING.has(term) && !own.has(term));
  return kind ? { figure, kind, rate, terms } : undefined;
}

/** Kept for as long as the sentence is. */
const measures = new WeakMap<SentenceInContext, Measure | undefined>();

function measureOf(sentence: SentenceInContext): Measure | undefined {
  if (!measures.has(sentence)) measures.set(sentence, measureIn(sentence.text));
  return measures.get(sentence);
}

const areAlike = (a: Measure, b: Measure | undefined): b is Measure =>
  a.kind === b?.kind && (a.rate === b.rate || !a.rate || !b.rate);

const undated = (name: string) =>
  fold(name).replace(
    /\bv?\d+\b|\d+|\b(?:old|new|current|previous|final|draft)\b|\.\w+$|[^\p{L}]/gu,
    "",
  );

/** The same section of two editions of a document, each with no other figure of the kind. */
function fillSamePlace(
  sentences: readonly [SentenceInContext, SentenceInContext],
  measure: Measure,
) {
  const [a, b] = sentences;
  const isEdition =
    a.source !== b.source &&
    undated(a.source).length > 3 &&
    undated(a.source) === undated(b.source);
  const isAlone = ({ passage }: SentenceInContext) =>
    sentencesOf(passage).filter(({ start, end }) =>
      areAlike(measure, measureIn(passage.slice(start, end))),
    ).length === 1;
  const section = ({ heading }: SentenceInContext) => undated(heading.split(" > ").at(-1) ?? "");
  const isDated = ({ source }: SentenceInContext) =>
    /(?:19|20)\d\d|v\d|old|new|current|previous/i.test(source);
  return (
    isEdition && sentences.some(isDated) && section(a) === section(b) && sentences.every(isAlone)
  );
}

/** How two sentences give one measure, if their figures differ. */
export interface Rivalry {
  readonly ours: Quantity;
  readonly theirs: Quantity;
  /** Their words leave no doubt that the subject is the same. Otherwise a model must say so. */
  readonly isPlain: boolean;
}

/** Nothing, if our sentence does not give one figure with its unit. */
export function rivalryWith(ours: SentenceInContext, question: string) {
  const own = measureIn(ours.text);
  if (!own) return undefined;
  return (theirs: SentenceInContext): Rivalry | "agrees" | undefined => {
    const other = measureOf(theirs);
    if (!areAlike(own, other) || !couldShareSubject(ours, theirs, question)) return undefined;
    const [a, b] = [fold(ours.text), fold(theirs.text)];
    const isRange = (low: string, high: string) => AT_LEAST.test(low) && AT_MOST.test(high);
    if (isRange(a, b) || isRange(b, a)) return undefined;

    const shared = own.terms.filter((term) => other.terms.includes(term));
    const rest = [own, other].map(({ terms }) => terms.filter((term) => !shared.includes(term)));
    const [ourRest = [], theirRest = []] = rest;
    const narrows = () => isNarrowed(a, ourRest, shared) || isNarrowed(b, theirRest, shared);
    const isRelated = shared.length > 0 || (own.rate !== undefined && own.rate === other.rate);
    // "Kept" against "tested": each has a word of its own where the other has one too.
    const contrasts =
      rest.flat().some((term) => ACTIONS.has(term)) ||
      [-1, 1].some((step) =>
        shared.some((term) =>
          [own, other].every(({ terms }, side) =>
            rest[side]?.includes(terms[terms.indexOf(term) + step] ?? ""),
          ),
        ),
      );
    const areRules = !IN_THE_PAST.test(`${a} ${b}`) && !PRONOUN.test(a) && !PRONOUN.test(b);
    const saysLittleMore =
      ourRest.length * theirRest.length === 0 && rest.flat().length <= MOST_ADDED;
    const isPlain =
      areRules &&
      isRelated &&
      !contrasts &&
      ((shared.length > 0 && saysLittleMore) || fillSamePlace([ours, theirs], own)) &&
      !narrows();
    if (agree(own.figure, other.figure) || isConversion(own.figure, other.figure)) {
      return isPlain ? "agrees" : undefined;
    }
    const isClose =
      areRules && isRelated && rest.every(({ length }) => length <= shared.length + 2);
    return isPlain || isClose ? { ours: own.figure, theirs: other.figure, isPlain } : undefined;
  };
}
