// A person's verdict on a finding of a finished run.
import type { BodyOf, Finding, Overrule, Result } from "#contracts";
import { CotejoError, invalid, outage } from "#runtime";
import { judgedByPerson } from "../run/review.ts";
import { appendTrail, type Context } from "../run/run.ts";
import { withFindings } from "./answer.ts";
import type { Question } from "./question.ts";

const QUOTELESS = ["fabricated_quote", "source_unavailable", "uncited"];

interface Overruling {
  readonly ruling: BodyOf<typeof Overrule>;
  /** The result, if it is stored apart, as it was after so many amendments. */
  readonly whole: { readonly result: Result; readonly version: number } | undefined;
}

const criticVerdictOf = (finding: Finding) => finding.reviewed?.criticVerdict ?? finding.verdict;

function wholeResultOf({ id, result, amendments = 0 }: Question, whole: Overruling["whole"]) {
  if (!result) throw new CotejoError("conflict", `Run ${id} has no result yet.`);
  if (!result.abridged) return result;
  if (whole?.version === amendments) return whole.result;
  throw outage(`The result of run ${id} has just changed. Try again.`);
}

function targetsIn(result: Result, { id, finding, claim }: Overruling["ruling"]) {
  if (finding === undefined && claim === undefined)
    throw invalid('Name the finding to overrule, by its id in "finding" or by its "claim".');
  const [first, ...others] = [...result.findings, ...result.rejected].filter(
    (one) => (finding ?? one.id) === one.id && (claim ?? one.claim) === one.claim,
  );
  if (first) return [first, ...others] as const;
  const named = [finding !== undefined && "id", claim !== undefined && "claim"].filter(Boolean);
  throw new CotejoError("not_found", `Run ${id} has no finding with that ${named.join(" and ")}.`);
}

export function overrule<R extends Question>(
  run: R,
  { ruling, whole }: Overruling,
  { now, effects }: Context,
): R {
  const { verdict, by, reason } = ruling;
  const result = wholeResultOf(run, whole);
  const targets = targetsIn(result, ruling);
  if (targets.every((f) => f.reviewed?.by === by && f.verdict === verdict && f.reason === reason))
    return run;
  const passes = verdict === "supported";
  if (passes && targets.some((finding) => QUOTELESS.includes(criticVerdictOf(finding))))
    throw invalid("That finding has no quote in a stored source, so nobody can pass it.");

  const at = new Date(now).toISOString();
  const ruled = (finding: Finding) =>
    targets.includes(finding)
      ? {
          ...finding,
          verdict,
          reason,
          reviewed: { by, at, criticVerdict: criticVerdictOf(finding) },
        }
      : finding;
  // A finding that stays in its list keeps its place there.
  const place = (list: readonly Finding[], belongs: boolean) =>
    belongs
      ? [...new Set([...list, ...targets])].map(ruled)
      : list.filter((finding) => !targets.includes(finding));

  const { amendments = 0 } = run;
  if (run.result?.abridged) effects.push({ type: "removeResult", version: amendments });
  const [first] = targets;
  const { id: finding, claim, verdict: was } = first;
  return appendTrail(
    {
      ...judgedByPerson(run, passes === result.findings.includes(first)),
      stage: "finishing",
      reuseKey: undefined,
      amendments: amendments + 1,
      result: withFindings(result, place(result.findings, passes), place(result.rejected, !passes)),
    },
    { at: now, type: "overruled", finding, claim, verdict, was, by, reason },
  );
}
