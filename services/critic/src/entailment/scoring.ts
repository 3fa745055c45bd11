// The numbers here were fitted on one half of each labelled set, by test/bench/fit-critic.ts.
import type { Signals } from "./signals.ts";

/** The one Spanish set has few near misses, so what was fitted to it would pass too many. */
const SPANISH_MARGIN = 0.4;

const WEIGHTS: Record<"en" | "es", Partial<Signals>> = {
  en: {
    constant: 0.552,
    large: 0.282,
    small: 0.141,
    picked: -0.979,
    inWindow: 1.892,
    newWords: -0.132,
    newNames: -0.163,
  },
  es: { constant: 1.241 - SPANISH_MARGIN, large: 0.31, small: 0.174 },
};

const logistic = (logOdds: number) => Number((1 / (1 + Math.exp(-logOdds))).toFixed(3));

export const scoreOf = (signals: Signals, language: keyof typeof WEIGHTS) =>
  logistic(
    Object.entries(WEIGHTS[language]).reduce(
      (sum, [name, weight]) => sum + weight * signals[name as keyof Signals],
      0,
    ),
  );

/** What is known without the large model. */
interface FastSignals {
  readonly support: number;
  /**
   * Present when the window was picked from a long source in the claim's language. The models
   * overlook a missing detail in such a patchwork, and counting words does not.
   */
  readonly words?: { readonly coverage: number; readonly missingEntities: number } | undefined;
}

const FAST = { base: 0.65, support: 0.37, coverage: 4.5, missingEntity: -0.5, picked: 0.5 };
const USUAL_COVERAGE = 0.7;
const MAX_MISSING_ENTITIES = 2;

export const PASS = { usual: 0.5, strict: 0.85 };
/** Between these a judge decides, if there is one. */
export const UNCERTAIN = { from: 0.25, to: PASS.strict };
/** The log odds at which one clause fails a sentence that passed whole, or holds in one that failed. */
export const CLAUSE = { fails: -6.5, holds: 0 };
/**
 * The probability at which a failed claim is called contradicted, if the large model's log odds are
 * no more than `large`, and that at which two sources are in conflict.
 */
export const CONTRADICTION = { claim: 0.6, large: -3, conflict: 0.97 };

/** A pass under `score` is undone if one of its best statements, read alone, contradicts the claim. */
export const RECHECK = { score: 0.8, statements: 2, contradiction: 0.8 };

export function fastScoreOf({ support, words }: FastSignals): number {
  const lexical = words
    ? FAST.picked +
      FAST.coverage * (words.coverage - USUAL_COVERAGE) +
      FAST.missingEntity * Math.min(words.missingEntities, MAX_MISSING_ENTITIES)
    : 0;
  return logistic(FAST.base + FAST.support * support + lexical);
}
