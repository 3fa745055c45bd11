import type { Result, ShortAnswer } from "#contracts";
import { collectionTitlesOf } from "#wording";
import { keyOfQuote } from "./quotes.ts";
import type { Words } from "./words.ts";

/** A short answer's value in the reader's language. */
export const spelledValue = (value: string, { short }: Words) =>
  value === "yes" || value === "no" ? short[value] : value;

/** A short answer as people read it: the answer itself, and any warning that goes with it. */
export function shortWords(short: ShortAnswer, all: Words) {
  const words = all.short;
  const { type, value, condition, review, reason, suggestion } = short;
  const spelled = (text: string) => (type === "yesno" ? spelledValue(text, all) : text);
  const missing = suggestion ? words.undecided : words.notStated;
  const notes = [
    review && words.review,
    suggestion && words.suggestion(spelled(suggestion)),
    reason && all.reason(reason),
  ];
  return {
    answer: value === null ? missing : spelled(value) + (condition ? ` (${condition})` : ""),
    note: notes.filter(Boolean).join(" "),
  };
}

/** A true finding that is beside the point is not shown twice, if it is among the nearest passages. */
export const leftOutOf = ({ rejected, short }: Result) =>
  rejected.filter(
    ({ verdict, evidence }) =>
      verdict !== "supported" ||
      !short?.nearest?.some((near) => evidence.some((own) => keyOfQuote(own) === keyOfQuote(near))),
  );

/** The mode that ran, as far as these words know it. */
export const modeOf = <Mode>({ mode, runMode }: { mode?: Mode; runMode?: string | undefined }) =>
  runMode === "local" ? runMode : (mode as Mode);

/** The titles of the collections that some results searched. Empty for the whole library. */
export const collectionsOf = (results: readonly Result[]) =>
  collectionTitlesOf([
    ...new Set(results.flatMap(({ retrieval }) => retrieval?.collections ?? [])),
  ]);
