import { stemsOf, type Candidate } from "../text/statements.ts";
import { synonymsOf } from "../text/synonyms.ts";
import { coverage, missingEntities, type Window } from "../text/windows.ts";
import type { Opinion } from "./models.ts";

/** Past these, more of the same says nothing more. */
const MOST = { logOdds: 8, entities: 2, newWords: 6 };

const bounded = (logOdds: number) => Math.max(-MOST.logOdds, Math.min(MOST.logOdds, logOdds));

/** What is known of a sentence and its window, as the numbers that `scoring.ts` weighs. */
export function signalsOf(
  sentence: string,
  window: Window,
  candidates: readonly Candidate[],
  { large, support }: Opinion & { large: number },
) {
  const stems = [...stemsOf(sentence)];
  const isKnown = (stem: string) =>
    [stem, ...synonymsOf(stem)].some((one) => candidates.some(({ terms }) => terms.has(one)));
  const picked = Number(window.picked);
  const lacked = stems.filter((stem) => !isKnown(stem)).length;
  return {
    constant: 1,
    large: bounded(large),
    small: bounded(support),
    /** A model misses what a patchwork from a long source leaves out, and a count of words does not. */
    picked,
    inWindow: picked * coverage(sentence, window.chosen),
    newWords: picked * Math.min(lacked, MOST.newWords),
    newNames: Math.min(missingEntities(sentence, candidates), MOST.entities),
  };
}
export type Signals = ReturnType<typeof signalsOf>;
