import type { Context, Source } from "../claim/case.ts";
import { candidatesOf, type Candidate, type SplitSource, type Splitter } from "./statements.ts";
import { windowsFor, type Window } from "./windows.ts";
import { wordingOf } from "./wording-of-claim.ts";

/** A claim beside its sources, as every check reads it. */
export interface Inquiry {
  /** As it was written. */
  readonly claim: string;
  /** What it states. */
  readonly statement: string;
  /** Words of its context, which help to find its place. */
  readonly hint: string;
  readonly sources: readonly SplitSource[];
  readonly candidates: readonly Candidate[];
  /** Absent if the sources have no text. An exact match never asks for it. */
  readonly window: Window | undefined;
}

export function inquiryOf(
  splitter: Splitter,
  claim: string,
  cited: readonly Source[],
  context?: Context,
): Inquiry {
  const { statement, hint } = wordingOf(claim, context);
  const sources = splitter.split(claim, cited);
  const candidates = candidatesOf(sources);
  let window: Window | undefined;
  return {
    claim,
    statement,
    hint,
    sources,
    candidates,
    get window() {
      return (window ??= windowsFor(statement, candidates, { hint }).next().value ?? undefined);
    },
  };
}
