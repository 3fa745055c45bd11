// A claim as a checker should read it: without its list number, and with what it refers to.
import { sentencesOf, wordsOf } from "#search";
import type { Context } from "../claim/case.ts";
import { withoutMarkup } from "./markup.ts";

const LIST_MARKER = /^(?:[-*+•]|\d{1,2}\.|\(?(?:\d{1,2}|[a-z])\)|(?:step|paso) \d{1,2}[.:)]?)\s+/i;
const PIECE = String.raw`(?:passages?|sources?|documents?|pasajes?|fuentes?|documentos?)`;
const NUMBERED = String.raw`${PIECE} #?\d\d?(?:(?:,| and| y|, and| &) (?:${PIECE} )?\d\d?)*\b`;
const THE_TEXT = String.raw`(?:${NUMBERED}|(?:the|el|los?|las?) (?:(?:given|provided) )?(?:(?:information|details) (?:provided |given )?in the (?:(?:given|provided) )?)?(?:${PIECE}|article|text|context|information|art[ií]culo|texto)(?: (?:provided|given))?)`;
/** Words that say where the writer read it. The source does not say that of itself. */
const ATTRIBUTION = new RegExp(
  [
    String.raw`(?:,? ?\b(?:as (?:\w+ed|shown|seen) in|according to|based on|seg[uú]n) ${THE_TEXT}(?:[,:]|(?=\.?$)))`,
    String.raw` ?[([](?:\w+ ){0,3}${NUMBERED}[)\]]`,
    String.raw`^${THE_TEXT} (?:also )?(?:states?|says?|mentions?|notes?|explains?|reports?|indicates?|suggests?|dice|indica) (?:that|que)\b`,
    String.raw`^${NUMBERED}:`,
  ].join("|"),
  "gi",
);
const CONNECTIVE =
  /^(?:additionally|also|furthermore|moreover|however|therefore|overall|finally|in (?:addition|summary|conclusion)|for (?:example|instance)|adem[aá]s|sin embargo|por (?:tanto|ejemplo)), /i;

const REFERS =
  /\b(?:it|its|they|them|their|he|him|his|she|her|this|these|those|such|ell[oa]s?|est[oa]s?|es[oa]s?|sus?|dich[oa]s?)\b/i;
/** The words before a sentence's auxiliary verb, where they are few and plain. */
const SUBJECT =
  /^(?!(?:It|They|He|She|There|This|These|That|If|When|In|On|At|To|For|After|Before|Here)\b)((?:[\p{L}-]+ ){1,4}?)(is|are|was|were|has|have|must|shall|should|will|can|may)\b/u;
const LEAST_WORDS = 3;
const YES_OR_NO = /^(?:yes|no|s[ií])\b/i;

/** The claim's own statement, and the words of its context that help to find its place. */
export function wordingOf(claim: string, { before = "", question = "" }: Context = {}) {
  const bare = withoutMarkup(claim.trim().replace(LIST_MARKER, ""))
    .replace(LIST_MARKER, "")
    .replace(CONNECTIVE, "")
    .replace(ATTRIBUTION, "")
    .trim();
  const own = bare === claim ? claim : bare.charAt(0).toUpperCase() + bare.slice(1);
  // A bare value states something only as an answer.
  if (question && own && wordsOf(own).length < LEAST_WORDS && !YES_OR_NO.test(own)) {
    return { statement: `${withoutMarkup(question)} ${own}`, hint: "" };
  }
  if (!REFERS.test(own) && wordsOf(own).length > 2 * LEAST_WORDS)
    return { statement: own, hint: "" };
  const last = sentencesOf(before).at(-1);
  const previous = withoutMarkup(last ? before.slice(last.start, last.end) : "");
  return { statement: withSubject(own, previous), hint: `${previous} ${question}`.trim() };
}

/** "They" or "It" becomes the subject of the sentence before, if the two agree in number. */
function withSubject(statement: string, previous: string): string {
  const [, subject = "", verb = ""] = SUBJECT.exec(previous) ?? [];
  if (!subject || /\b(?:that|who|which|said|says)\b/.test(subject)) return statement;
  const isPlural =
    /^(?:are|were|have)$/.test(verb) || (!verb.endsWith("s") && /[^s]s $/.test(subject));
  // The "it" of "It is important to…" stands for nothing.
  const pronoun = isPlural
    ? /^They /
    : /^It (?!(?:is|was|\w+ be|seems) (?:\w+ ){1,3}(?:to|that)\b)/;
  return statement.replace(pronoun, subject);
}
