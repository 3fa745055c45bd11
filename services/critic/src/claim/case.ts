import type { Evidence, Finding, Verdict } from "#contracts";
import type { Range } from "#search";
import type { Place, Source } from "./assessment.ts";
import { evidenceAt, headingAt, type SourceText } from "./source-text.ts";

/** A source of a claim, and the quote in it if the claim gave one. */
export interface Citation {
  readonly of: SourceText;
  readonly quote?: Range | undefined;
}

/** A claim whose sources were found, and whose quotes are real. */
export interface Case {
  readonly claim: string;
  readonly citations: readonly Citation[];
}

export interface Ruling extends Pick<Finding, "verdict" | "reason" | "checks"> {
  readonly score: number;
  /** The words that decided, best first. */
  readonly spans: readonly Place[];
  /** The local checks were unsure, and no judge decided. */
  readonly uncertain?: boolean;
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
});

export function decidingEvidence({ citations }: Case, { spans }: Ruling, source?: number) {
  return spans.flatMap((span): Evidence | [] => {
    const citation = citations[span.source];
    const wanted = citation && (source ?? span.source) === span.source;
    return (wanted && evidenceAt(citation.of, span)) || [];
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
