import { fold, wordsOf } from "#search";
import { isRemark, withoutAttribution } from "./remarks.ts";

const anyOf = (...patterns: string[]) => new RegExp(patterns.join("|"), "u");

const CONNECTIVE =
  /^(?:however|moreover|furthermore|in addition|additionally|also|finally|first|second|third|next|meanwhile|therefore|thus|lastly|similarly|specifically|in (?:summary|short|conclusion|contrast)|overall|for example|that said|sin embargo|adem[aá]s|asimismo|por [uú]ltimo|finalmente|en (?:resumen|conclusi[oó]n|cambio|primer lugar|segundo lugar)|por (?:ejemplo|otro lado|otra parte)),\s+(\S)/iu;

/** Markdown does not take these for a list's marks. */
const BULLET = /^(?:[•◦▪‣–\p{Extended_Pictographic}]\uFE0F? ?|(?:step|paso) \d\d?[.:)] )/iu;

const PART =
  "report|section|document|note|memo|chapter|summary|review|brief|overview|analysis|table|list|figure";
const PARTE =
  "informe|seccion|documento|nota|apartado|capitulo|resumen|analisis|tabla|lista|figura";

/** Sentences that speak of the report or to its reader, without accents or capitals. */
const TRANSITION = anyOf(
  String.raw`^(?:in )?(?:this|the (?:next|following|previous|last|rest of (?:this|the)))(?: \w+)? (?:${PART})s?\b`,
  String.raw`^(?:en )?(?:est[ae]|(?:el|la) (?:siguiente|presente|proxim[oa])|el resto del?) (?:${PARTE})\b`,
  String.raw`^(?:\w+ ){0,2}(?:we|i)(?:'ll| will| shall| can)?(?: now| next| then| first| also)? (?:turn|look|move|consider|examine|discuss|describe|review|summari[sz]e|cover|begin|start|conclude|present|explore|outline|return)\b`,
  String.raw`, (?:we (?:now |next |can )?(?:turn|look|move|consider)|let's|let us)\b`,
  String.raw`^(?:now,? )?(?:let's|let us|here (?:is|are)|here's|below|what follows|the following (?:is|are)|turning|moving on|on to|to (?:sum up|summari[sz]e|conclude)\W*$|see |read on|thanks?\b|please |consider )`,
  String.raw`^(?:ahora,? )?(?:a continuacion|veamos|pasemos|pasamos|empecemos|comencemos|analicemos|revisemos|vease|consulte|gracias|he aqui|est[oa]s son)\b`,
  String.raw`\b(?:as follows|(?:are|is) (?:\w+ )?(?:below|next)|(?:details|findings|results) follow|brings us to|nos lleva a|(?:son )?l[oa]s siguientes|a continuacion)\W*$`,
  String.raw`^(?:date|author|by|version|status|prepared (?:by|for)|last updated|fecha|autora?|estado):`,
);

const ABOUT_ITSELF =
  /^(?:(?:let's|let us|veamos|pasemos)\b|(?:thanks?|gracias)\b(?! (?:to|a|al) )|(?:summary|answer|conclusion|resumen|respuesta|(?:step|paso) \d+)\W*$)/;

const FURTHER_READING =
  /^(?:(?:see|refer to|(?:read|learn) more|vease|consulte)(?: (?!.*, (?:which|que) )[^:]*)?|(?:for (?:(?:more|further|full) )?(?:information|details?|reading)|for more(?=,| on | about )|(?:para )?mas (?:informacion|detalles))\b[^:\d]*)$/;
/** An amount, as opposed to a year, a page or the length of a list. */
const FIGURE =
  /\d ?[%€]|[$€£] ?\d|(?<![\d.,])(?!(?:19|20)\d\d )\d[\d.,]+ \p{Ll}|\d (?:day|d[ií]a|month|mes|year|año|mill|bill)/u;

/** Words that open a list whose items complete the sentence. */
const RUNS_INTO_LIST =
  /\b(?:not|never|must|may|can|cannot|should|shall|will|to|for|of|by|includes?|requires?|no|nunca|deben?|pueden?|para|de|por|incluyen?|prohibido):$/;
/** Without these, an item would be checked as the opposite of what its author means. */
const DENIES_LIST =
  /\b(?:not|never|none|false|untrue|myths|prohibit\w*|forbid\w*|banned|nunca|fals[oa]s|mitos|prohib[ei]\w*|no (?:se|es|son|estan?|deben?|pueden?|permiten?))\b|n['’]t\b/;
const SAYS =
  /^(?:as )?(?:the|el|la) (?:[\p{L}\p{N}]+ ){0,2}(?:policy|report|document|source|handbook|page|text|pol[ií]tica|informe|documento|fuente|manual|texto) (?:says|states|notes|reads|dice|indica|establece|señala)(?: that| que|:|,?(?= ["“«])) (\S)/iu;

const QUOTED = /"([^"]+)"|“([^”]+)”|«([^»]+)»/g;
/** Fewer words in quotation marks are a term or irony. */
const QUOTE_WORDS = 3;
const CLAIM_WORDS = 4;

/** A sentence without the words that tie it to its neighbours or name its source. */
export function assertionOf(sentence: string): string {
  const capital = (_: string, first: string) => first.toUpperCase();
  const own = sentence.replace(BULLET, "").replace(CONNECTIVE, capital).replace(SAYS, capital);
  const told = withoutAttribution(own);
  const bare = told === own ? own : told.replace(/^(\p{Ll})(?!\p{Lu})/u, capital);
  const [, quote, stop = ""] = /^["“«]([^"“”«»]+)["”»](\.?)$/.exec(bare) ?? [];
  return quote ? quote.replace(/^\s*(\S)/u, capital).replace(/(?<![.!?])$/, stop) : bare;
}

export const hasFigure = (words: string) => FIGURE.test(words);

/** Whether a sentence with a citation says anything that could be checked against it. */
export const isCheckable = (sentence: string) =>
  hasFigure(sentence) ||
  (wordsOf(sentence).length > 1 &&
    !sentence.endsWith("?") &&
    !FURTHER_READING.test(fold(sentence)));

/** Whether a sentence with no citation asserts anything that would need one. */
export function needsSource(sentence: string): boolean {
  const text = fold(assertionOf(sentence)).replaceAll("’", "'");
  if (isRemark(sentence, text)) return false;
  if (/[?:]$/.test(text) || (TRANSITION.test(text) && !hasFigure(text))) return false;
  return wordsOf(text).length >= CLAIM_WORDS - Number(/\d/.test(text));
}

/**
 * Whether a sentence of an answer claims anything. Its sources are given, so a doubtful one is
 * checked: "Consider a second opinion" may be advice that they never gave.
 */
export function claimsAnything(sentence: string): boolean {
  const text = assertionOf(sentence);
  if (wordsOf(text).length === 0 || /\?["”»)]?$/.test(text.replace(QUOTED, "Q"))) return false;
  if (isRemark(sentence, text)) return false;
  return hasFigure(text) || !(text.endsWith(":") || ABOUT_ITSELF.test(fold(text)));
}

export const isOnlyRemark = (sentence: string) => isRemark(sentence, assertionOf(sentence));

/** "Staff must never:" is part of each item's claim. "Key findings:" is not. */
export const runsInto = (leadIn: string, item: string) =>
  RUNS_INTO_LIST.test(fold(leadIn)) || DENIES_LIST.test(fold(leadIn)) || /^\p{Ll}/u.test(item);

/** The same in an answer, where a model introduces most lists and writes most items in full. */
export function completes(leadIn: string, item: string): boolean {
  if (isOnlyRemark(leadIn)) return false;
  const words = wordsOf(assertionOf(item)).length;
  // "Barley" claims something only with its introduction.
  if (words < CLAIM_WORDS && !/[.!]$/.test(item)) return true;
  // The "not" of "If it does not start, try these:" denies no item.
  const clause = leadIn.replace(/^(?:if|when|si|cuando) [^,]*, /i, "");
  return runsInto(
    words > 2 * CLAIM_WORDS ? clause.replace(/\b(?:includes?|incluyen?):$/, "") : clause,
    item,
  );
}

/** The stretches of a quotation that must stand in its source, between what its author left out. */
export const stretchesOf = (quotation: string) =>
  quotation
    .split(/\[[^\]]*\]|\(?(?:…|\.\.\.)\)?/)
    .map((words) => words.replace(/^[\s,.;:"“«]+|[\s,.;:"”»]+$/g, ""))
    .filter((words) => wordsOf(words).length > 0);

export function quotesIn(sentence: string): string[] {
  return Array.from(sentence.matchAll(QUOTED), (match) => match.slice(1).join(""))
    .filter((words) => wordsOf(words).length >= QUOTE_WORDS && !isTitle(words))
    .flatMap(stretchesOf);
}

const isTitle = (words: string) =>
  /^\p{Lu}/u.test(words) &&
  !/(?:^|\s)\p{Ll}{4}/u.test(words) &&
  words.split(/\s\p{Lu}/u).length > 1;
