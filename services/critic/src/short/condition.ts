import { plainText } from "#exports";
import { clip } from "#runtime";
import { matchesIn, queryTermsOf, sentencesOf } from "#search";
import type { Citation } from "../claim/case.ts";

const CONDITION_CHARS = 200;
/** A question with this much of a condition has asked about that very case. */
const ASKED = 0.6;
const EXCEPTION =
  /\b(?:(?:except|unless|other than|with the exception of|provided that|only (?:if|when|where)|salvo|excepto|a menos que|a excepción de|siempre que|s[oó]lo (?:si|cuando))\b(?:[^.;)]|\.(?=\S))*|(?:where|when|whenever|wherever|if) (?:\w+ly )?(?:possible|feasible|practica\w+|applicable|appropriate)\b|(?:cuando|si) (?:sea|es) posible|en la medida de lo posible)/i;
const EXCEPTING =
  /^(?:however|but|except\w*|sin embargo|no obstante|pero|excep\w+|se exceptúan?)\b/i;

/** The words of a quote, or the sentence after it, that limit what it says. */
export function conditionIn(citations: readonly Citation[], question: string): string | undefined {
  const conditions = citations.flatMap(({ of: { text }, quote }) => {
    if (!quote) return [];
    const sentences = sentencesOf(text).filter(({ end }) => end > quote.start);
    const read = (some: typeof sentences) =>
      some.map(({ start, end }) => plainText(text.slice(start, end)));
    const own = read(sentences.filter(({ start }) => start < quote.end));
    const [next = ""] = read(sentences.slice(own.length, own.length + 1));
    return [EXCEPTION.exec(own.join(" "))?.[0] ?? [], EXCEPTING.test(next) ? next : []].flat();
  });
  const isAsked = (condition: string) => {
    const matches = matchesIn(queryTermsOf(condition), question);
    return matches.filter(Boolean).length >= ASKED * matches.length;
  };
  const condition = conditions.find((one) => !isAsked(one));
  return condition && clip(condition.replace(/[\s.,]+$/, ""), CONDITION_CHARS);
}
