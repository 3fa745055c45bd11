// A run without what its user's private memories may have shaped.
import { WITHHELD, withoutPrivateWords } from "#contracts";
import type { Run } from "../kinds/table.ts";
import { hasPassed, withoutModelWords } from "../run/trail-words.ts";
import type { Rewriting } from "./eraser.ts";

function inState(run: Run): Run {
  const rest = {
    trail: run.trail.map((entry) => withoutModelWords(entry, WITHHELD, hasPassed)),
    review: run.review && { ...run.review, reason: WITHHELD },
    awaiting: undefined,
  };
  if (!("revisions" in run)) return { ...run, ...rest };
  const { checked, steps } = run;
  return {
    ...run,
    ...rest,
    searches: undefined,
    reuseKey: undefined,
    checked: checked && { ...checked, rejected: [], toRevise: [], gaps: [], short: undefined },
    steps: steps?.map((step) => ({ ...step, gaps: [], failed: undefined })),
  } as Run;
}

export const WITHOUT_PRIVATE_WORDS: Rewriting = { inState, inResult: withoutPrivateWords };
