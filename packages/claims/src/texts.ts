// A text whose sources are given, as a RAG service has it: each claim is checked against them.
import { CHECK_LIMITS, type Cited, type ClaimToCheck, type TextToCheck } from "#contracts";
import { codePointLength, termsOf, wordsOf } from "#search";
import { claimsOfAnswer } from "./report.ts";

export interface TextClaim extends ClaimToCheck {
  /** In code points of the text. */
  readonly start: number;
  readonly end: number;
}

/** A text's claims in order. The id of each is the text's, then `#` and its number. */
export function claimsOfText({ id, text, source, question }: TextToCheck): TextClaim[] {
  const sourcesFor = sourceChooser(citedIn(source));
  const asked = wordsOf(question ?? "").join(" ");
  let [index, offset] = [0, 0];
  const offsetOf = (to: number) => {
    const between = codePointLength(text.slice(Math.min(index, to), Math.max(index, to)));
    offset += to < index ? -between : between;
    index = to;
    return offset;
  };
  return claimsOfAnswer(text).map(({ claim, before, quotes, start, end }, at) => {
    // An answer may quote its question.
    const quoted = quotes.filter((words) => !asked.includes(wordsOf(words).join(" ")));
    return {
      id: `${id}#${at + 1}`,
      claim,
      evidence: sourcesFor(claim),
      ...(quoted.length > 0 && { quotes: quoted.slice(0, CHECK_LIMITS.sourcesPerClaim) }),
      ...(before && { before }),
      ...(question && { question }),
      start: offsetOf(start),
      end: offsetOf(end),
    };
  });
}

/** Evidence names a text by its number in the list. A blank one holds nothing to miss. */
function citedIn(source: TextToCheck["source"]): Cited[] {
  if (typeof source === "string") return [{ text: source }];
  return source
    .map((one, at): Cited => {
      const cited = typeof one === "string" ? { text: one } : one;
      return { ...cited, source: cited.source ?? `source ${at + 1}` };
    })
    .filter(({ text }) => text?.trim() !== "");
}

/** Of more sources than a claim may have, it gets those that share its rarest words. */
function sourceChooser(all: Cited[]): (claim: string) => Cited[] {
  if (all.length <= CHECK_LIMITS.sourcesPerClaim) return () => all;
  const indexed = all.map((cited) => ({ cited, terms: new Set(termsOf(cited.text ?? "")) }));
  return (claim) => {
    const scores = new Map<Cited, number>();
    for (const term of new Set(termsOf(claim))) {
      const holders = indexed.filter(({ terms }) => terms.has(term));
      for (const { cited } of holders)
        scores.set(cited, (scores.get(cited) ?? 0) + 1 / holders.length);
    }
    // A document's words are not known here, so it is never the one to be left out.
    const scoreOf = (one: Cited) =>
      one.text === undefined ? claim.length : (scores.get(one) ?? 0);
    const best = all.toSorted((a, b) => scoreOf(b) - scoreOf(a));
    return all.filter((one) => best.indexOf(one) < CHECK_LIMITS.sourcesPerClaim);
  };
}
