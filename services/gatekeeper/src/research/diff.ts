// Whether two results give the same answer.
import { citations, withoutPrivateWords, type BriefAnswer, type Result } from "#contracts";
import { clip } from "#runtime";
import { figuresIn, termsOf, wordsOf } from "#search";

const BRIEF = { chars: 1_500, quotes: 3 };

/** Search ignores these words, but each can turn an answer round. */
const DECISIVE = new Set(
  (
    "no not never nor without only all any some before after may must should can cannot t over under " +
    "nunca ni sin solo todo todos todas antes despues puede pueden debe deben mas menos"
  ).split(" "),
);

const asSet = (items: readonly string[]) => [...new Set(items)].sort().join("\n");

/** What is left of a text when its order, its endings and its filler words are set aside. */
const gistOf = (text: string) =>
  asSet([
    ...termsOf(text),
    ...wordsOf(text).filter((word) => DECISIVE.has(word)),
    // In order, since "5 within 30" is not "30 within 5".
    figuresIn(text)
      .map(({ readings }) => readings[0])
      .join(),
  ]);

const quotesOf = ({ findings }: Result) =>
  asSet(
    findings.flatMap(({ evidence }) =>
      evidence.map(({ quote, cell }) => (cell ? JSON.stringify(cell) : wordsOf(quote).join(" "))),
    ),
  );

const claimsOf = ({ findings }: Result) => gistOf(findings.map(({ claim }) => claim).join(" "));

const isOverruled = ({ rejected }: Result) => rejected.some(({ reviewed }) => reviewed);

/** A model's other words for the same quotes are no change, and nor is a quote's new place. */
export function isSameAnswer(before: Result, after: Result): boolean {
  const sameQuotes = quotesOf(before) === quotesOf(after);
  const [was, is] = [before.short, after.short];
  if (!was || !is)
    return (sameQuotes && !isOverruled(before)) || claimsOf(before) === claimsOf(after);
  if (was.value === null || is.value === null) return was.value === is.value;
  const isClosed = is.type === "yesno" || is.type === "choice";
  if (isClosed && was.value !== is.value) return false;
  if (sameQuotes && (is.type === "text" || is.type === "list")) return true;
  return (
    gistOf(was.value) === gistOf(is.value) &&
    (sameQuotes || gistOf(was.condition ?? "") === gistOf(is.condition ?? ""))
  );
}

export function briefOf(result: Result): BriefAnswer {
  const { id, status, short, answer, findings } = result.privateTo
    ? withoutPrivateWords(result)
    : result;
  const { nearest: _nearest, ...shown } = short ?? {};
  return {
    id,
    status,
    short: "type" in shown ? shown : undefined,
    answer: clip(answer, BRIEF.chars),
    evidence: citations(findings).quotes.slice(0, BRIEF.quotes),
  };
}
