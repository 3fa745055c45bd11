import type { ClaimToCheck, Evidence, Finding, Verdict } from "#contracts";
import type { Range } from "#search";
import { evidenceFor } from "./cells.ts";
import { headingAt, type SourceText } from "./source-text.ts";

/** A text that a claim cites. It may be of any length. */
export interface Source {
  readonly text: string;
  /** The title or the headings above the text. They are read as part of it. */
  readonly heading?: string | undefined;
  /** The cited words. Without them, the deciding ones are searched for in the whole text. */
  readonly quote?: Range | undefined;
  /** What a reader saw of its headings and tables. Without it, they are read from its markup. */
  readonly parts?: SourceText["parts"] | undefined;
}

/** What a claim is read with. It says what the claim means, and is never evidence for it. */
export type Context = Pick<ClaimToCheck, "before" | "question">;

/** A stretch of the text of `sources[source]`. */
export interface Place extends Range {
  readonly source: number;
}

/** What the rules and the local model make of a claim. */
export interface Assessment extends Pick<Finding, "verdict" | "reason" | "checks"> {
  /** From 0 to 1: how well the sources support the claim. */
  readonly score: number;
  /** The words that decided, or that came closest, best first. */
  readonly spans: readonly Place[];
  /** Whether a judge should decide instead, if there is one. `not_checked` always is. */
  readonly uncertain: boolean;
  /** It is too plain to be worth a judge: an exact match, or a plainly changed figure. */
  readonly plain?: true;
}

/** What one check decides. The pipeline adds which checks ran. */
export type Decision = Omit<Assessment, "checks">;

/** A source of a claim, and the quote in it if the claim gave one. */
export interface Citation {
  readonly of: SourceText;
  readonly quote?: Range | undefined;
}

/** A claim whose sources were found, and whose quotes are real. */
export interface Case {
  readonly claim: string;
  readonly context?: Context | undefined;
  readonly citations: readonly Citation[];
}

export interface Ruling extends Pick<Finding, "verdict" | "reason" | "checks"> {
  readonly score: number;
  /** The words that decided, best first. */
  readonly spans: readonly Place[];
  /** The local checks were unsure, and no judge decided. */
  readonly uncertain?: boolean;
  readonly plain?: true;
}

/** A verdict on a claim that was never compared with a source. */
export const refusal = (verdict: Verdict, reason: string, checks: string[] = []): Ruling => ({
  verdict,
  reason,
  checks,
  score: 0,
  spans: [],
});

export const sourceOf = ({ of, quote }: Citation): Source => ({
  text: of.text,
  heading: quote ? headingAt(of, quote.start) : of.title,
  quote,
  parts: of.supplied ? undefined : of.parts,
});

export function decidingEvidence({ claim, citations }: Case, { spans }: Ruling, source?: number) {
  return spans.flatMap((span): Evidence | [] => {
    const citation = citations[span.source];
    const wanted = citation && (source ?? span.source) === span.source;
    return (wanted && evidenceFor(claim, citation.of, span)) || [];
  });
}

/** What a result shows of a ruling. The deciding span is left out where the evidence has it. */
export function verdictOf(ruling: Ruling, evidence: Evidence[], deciding?: Evidence) {
  const { verdict, score, reason, checks, uncertain } = ruling;
  const shown = evidence.some(
    ({ snapshot, start, end }) =>
      snapshot === deciding?.snapshot && start === deciding.start && end === deciding.end,
  );
  return {
    verdict,
    score,
    reason,
    checks,
    evidence,
    ...(deciding && !shown && { span: deciding }),
    ...(uncertain && { uncertain }),
  };
}
