// A person's verdict on a finding of a finished run.
import type { BodyOf, Finding, Overrule, Result } from "#contracts";
import { CotejoError, invalid } from "#runtime";
import { judgedByPerson } from "../run/review.ts";
import type { Context, TrailEntry } from "../run/run.ts";
import { amend, refuseIfStale, wholeResultOf, type Whole } from "./amend.ts";
import { withFindings } from "./answer.ts";
import { approvalAfter } from "./approval.ts";
import { stands } from "./derived.ts";
import { isSameFinding, ruledLike, type Ruled } from "./overruled.ts";
import type { Question } from "./question.ts";

const QUOTELESS = ["fabricated_quote", "source_unavailable", "uncited"];

interface Overruling {
  readonly ruling: BodyOf<typeof Overrule>;
  readonly whole: Whole;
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

/** A finding that stays in its list keeps its place there. */
function withRulings(result: Result, ruled: ReadonlyMap<Finding, Ruled>): Result {
  const place = (list: readonly Finding[], passed: boolean) =>
    [...new Set([...list, ...ruled.keys()])].flatMap((finding) => {
      const now = ruled.get(finding);
      return !now ? [finding] : (now.verdict === "supported") === passed ? [now] : [];
    });
  const [findings, rejected] = [place(result.findings, true), place(result.rejected, false)];
  return approvalAfter(result, withFindings(result, findings, rejected));
}

const entryOf = (
  was: Finding,
  { id, claim, verdict, reason, reviewed }: Ruled,
  at: number,
): TrailEntry => ({
  at,
  type: "overruled",
  finding: id,
  claim,
  verdict,
  was: was.verdict,
  by: reviewed.by,
  reason,
});

export function overrule<R extends Question>(
  run: R,
  { ruling, whole }: Overruling,
  context: Context,
): R {
  const { verdict, by, reason, version } = ruling;
  const result = wholeResultOf(run, whole);
  const targets = targetsIn(result, ruling);
  if (targets.every((f) => f.reviewed?.by === by && f.verdict === verdict && f.reason === reason))
    return run;
  refuseIfStale(run, result, version);
  const passes = verdict === "supported";
  if (passes && targets.some((f) => QUOTELESS.includes(f.reviewed?.criticVerdict ?? f.verdict)))
    throw invalid("That finding has no quote in a stored source, so nobody can pass it.");
  if (passes && targets.some((f) => !stands(f, result.findings) || f.from?.length === 0))
    throw invalid("That finding rests on one that has not passed. Pass that one first.");

  const given = { verdict, reason, reviewed: { by, at: new Date(context.now).toISOString() } };
  const [first] = targets;
  return amend(
    judgedByPerson(run, passes === result.findings.includes(first)),
    withRulings(result, new Map(targets.map((one) => [one, ruledLike(one, given)]))),
    [entryOf(first, ruledLike(first, given), context.now)],
    context,
  );
}

/** Takes over the verdicts that people gave the same findings in a related run. The latest stands. */
export function shareRulings<R extends Question>(
  run: R,
  { rulings, whole }: { rulings: readonly Ruled[]; whole: Whole },
  context: Context,
): R {
  if (!run.result) return run;
  const result = wholeResultOf(run, whole);
  const ruled = new Map(
    [...result.findings, ...result.rejected].flatMap((finding) => {
      const since = finding.reviewed?.at ?? "";
      const ruling = rulings.find((one) => one.reviewed.at > since && isSameFinding(one, finding));
      return ruling ? [[finding, ruledLike(finding, ruling)] as const] : [];
    }),
  );
  const entries = [...ruled].map(([was, now]) => entryOf(was, now, context.now));
  return ruled.size > 0 ? amend(run, withRulings(result, ruled), entries, context) : run;
}
