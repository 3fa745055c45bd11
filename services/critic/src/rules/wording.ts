import { fold, wordsOf, type Range } from "#search";
import type { Place } from "../claim/case.ts";
import { introductionsOf, stemsOf, type Candidate } from "../text/statements.ts";

/** A source may have the same short line thousands of times. */
const MAX_PLACES = 50;

/** A text without what copying and formatting change, and with all that bears on its meaning. */
const plain = (text: string) =>
  text
    .replace(/[\uFB00-\uFB06…]/g, (ligature) => ligature.normalize("NFKC"))
    .normalize()
    // 5 mW is not 5 MW.
    .replace(
      /(\d ?\p{L}{1,3}(?!\p{L}))|\p{Lu}/gu,
      (letter, unit?: string) => unit ?? letter.toLowerCase(),
    )
    .replace(/^[ \t]*[-*+•>][ \t]+/gm, "")
    .replace(/[*_`]{1,3}(?![\p{L}\p{N}])|(?<![\p{L}\p{N}])[*_`]{1,3}|[\u00AD\u200B]/gu, "")
    .replace(/[‘’‚‛“”„«»"]/g, "'")
    .replace(/[‐-―−]/g, "-")
    .replace(/(?<=\p{L})-\s*(?=\p{L})/gu, "")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/ ?\.$/, "");

/**
 * The whole sentences that a claim repeats. Part of a sentence is not enough, since it may have
 * been cut from "it is false that…". Nor is a list item without the line that introduces it.
 */
export function repeatedIn(claim: string, candidates: readonly Candidate[]) {
  const wanted = plain(claim);
  if (!wanted) return [];
  const stems = stemsOf(claim);
  const found: { first: Candidate; last: Candidate; place: Place }[] = [];
  let tried = 0;
  for (const [index, first] of candidates.entries()) {
    const { of, sentence, terms } = first;
    if (first.start !== sentence.start || !mostlyAmong(terms, stems)) continue;
    const wordsAt = ({ start, end }: Range) => of.text.slice(start, end);
    if (!wanted.includes(plain(wordsAt(sentence)))) continue;
    if (++tried > MAX_PLACES) break;
    const introduction = introductionsOf(of, sentence).map(wordsAt);
    for (let at = index, last = candidates[at]; last?.of === of; last = candidates[++at]) {
      const range = { start: sentence.start, end: last.sentence.end };
      const wording = plain([...introduction, wordsAt(range)].join(" "));
      if (wording === wanted) found.push({ first, last, place: { source: of.index, ...range } });
      if (wording === wanted || !wanted.startsWith(wording)) break;
    }
  }
  return found;
}

/** A quick test that spares most sentences the exact one. A split word spoils two terms. */
function mostlyAmong(terms: ReadonlySet<string>, stems: ReadonlySet<string>): boolean {
  let others = 0;
  for (const term of terms) if (!stems.has(term)) others++;
  return others <= 2 + terms.size / 2;
}

const NEGATION = /\b(?:not(?! only)|never|no(?!\.? ?\d| solo)|nunca|jamas)\b/g;
/** "Some are" and "some are not" are both true. */
const PARTICULAR =
  /\b(?:some|many|(?<!\b(?:in|of|on|\d+) )may|might|sometimes|often|algun[oa]s|much[oa]s|a veces)\b/;

function polarityOf(text: string) {
  const spelled = fold(text)
    .replace(/\bcan(?:not|['’]t)/g, "can not")
    .replace(/\bwon['’]t/g, "will not")
    .replace(/n['’]t\b/g, " not");
  const words = wordsOf(spelled.replace(NEGATION, " "))
    .filter((word) => word !== "do" && word !== "does")
    .map((word) => word.replace(/(?<=\p{L}{3})s$/u, ""));
  const negations = PARTICULAR.test(spelled) ? NaN : (spelled.match(NEGATION)?.length ?? 0);
  return { words: words.join(" "), negations };
}

/** Whether two sentences have the same words, except that one alone is negated. */
export function negates(a: string, b: string): boolean {
  if (!/\b(?:no|ne|nu|jam|cann)|n['’]t/i.test(`${a} ${b}`)) return false;
  const [first, second] = [polarityOf(a), polarityOf(b)];
  return first.negations + second.negations === 1 && first.words === second.words;
}
