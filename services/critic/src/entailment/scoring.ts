/** The numbers here were fitted on one half of four labelled sets, as docs/critic.md describes. */

/** What is known of a sentence and the window that was read for it. */
export interface Signals {
  readonly support: number;
  /**
   * Present when the window was picked from a long source in the claim's language. The models
   * overlook a missing detail in such a patchwork, and counting words does not.
   */
  readonly words?: { readonly coverage: number; readonly missingEntities: number } | undefined;
}

const WEIGHTS = { base: 0.65, support: 0.37, coverage: 4.5, missingEntity: -0.5, picked: 0.5 };
const USUAL_COVERAGE = 0.7;
const MAX_MISSING_ENTITIES = 2;

export const PASS = { usual: 0.5, strict: 0.85 };
/** Between these a judge decides, if there is one. */
export const UNCERTAIN = { from: 0.25, to: PASS.strict };
/** The log odds at which one clause fails a sentence that passed whole, or holds in one that failed. */
export const CLAUSE = { fails: -6.5, holds: 0 };
/** The probability at which a failed claim is called contradicted, and two sources in conflict. */
export const CONTRADICTION = { claim: 0.6, conflict: 0.97 };

/** A pass under `score` is undone if one of its best statements, read alone, contradicts the claim. */
export const RECHECK = { score: 0.8, statements: 2, contradiction: 0.8 };

export function scoreOf({ support, words }: Signals): number {
  const lexical = words
    ? WEIGHTS.picked +
      WEIGHTS.coverage * (words.coverage - USUAL_COVERAGE) +
      WEIGHTS.missingEntity * Math.min(words.missingEntities, MAX_MISSING_ENTITIES)
    : 0;
  const logOdds = WEIGHTS.base + WEIGHTS.support * support + lexical;
  return Number((1 / (1 + Math.exp(-logOdds))).toFixed(3));
}
