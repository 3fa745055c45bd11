// A check: the critic alone, on claims that the caller wrote.
import {
  CHECK_LIMITS,
  verdictsWithin,
  type BodyOf,
  type CheckedClaim,
  type CheckRequest,
  type ClaimsChecked,
  reportedMode,
  type Mode,
  type Status,
} from "#contracts";
import { clip, digest, invalid, plural } from "#runtime";
import { mayTake, take, type JobRequest } from "../run/jobs.ts";
import { end, newRun, type Admitted, type BaseRun, type Context, type Ending } from "../run/run.ts";
import type { Answer, Kind } from "./kind.ts";

type Verdicts = BodyOf<typeof ClaimsChecked>;

export interface CheckRun extends BaseRun {
  readonly kind: "check";
  /** The caller's text is dropped once it has verdicts, and `digest` stands for it. */
  readonly check: {
    readonly digest: string;
    readonly count: number;
    readonly request?: CheckRequest | undefined;
    readonly verdicts?: Verdicts | undefined;
  };
}

/** A claim that got no verdict is shown only by its start, since the caller has the rest. */
const UNCHECKED_CHARS = 100;

const STOPPED: Partial<Record<Ending["cause"], Status>> = {
  budget: "budget_exhausted",
  cancelled: "cancelled",
  dead_letter: "failed",
};

export function newCheck(
  given: Omit<Admitted, "request">,
  request: CheckRequest,
  now: number,
): CheckRun {
  const { budgetUsd, mode, user, claims } = request;
  return {
    ...newRun({ ...given, request: { label: "check", budgetUsd, mode, user } }, "en", now),
    kind: "check",
    check: { digest: digest(request), count: claims.length, request },
  };
}

function takeCheck(
  before: CheckRun,
  asked: JobRequest,
  context: Context,
): [CheckRun, (CheckRequest & { mode: Mode }) | undefined] {
  if (!mayTake(before, asked)) return [before, undefined];
  const run = take(before, asked, context);
  return [run, run.check.request && { ...run.check.request, mode: reportedMode(run.mode) }];
}

function checked(run: CheckRun, { verdicts }: { verdicts: Verdicts }): CheckRun {
  if (run.result) return run;
  const ending = verdicts.interruption ?? { cause: "done", answered: true };
  return end({ ...run, check: { ...run.check, verdicts } }, ending);
}

function overrule({ id }: CheckRun): never {
  throw invalid(`Run ${id} is a check, whose verdicts are the critic's alone.`);
}

/** In all three lists, so that a client that only knows research cannot take a failure for a pass. */
const listsOf = (claims: CheckedClaim[]) => ({
  claims,
  findings: claims.filter(({ verdict }) => verdict === "supported"),
  rejected: claims.filter(({ verdict }) => verdict !== "supported"),
});

/** A check is complete when every claim has a verdict, whether or not it passed. */
function answerOf({ check: { request, verdicts } }: CheckRun, ending: Ending): Answer {
  const reason = "reason" in ending ? ending.reason : undefined;
  const unchecked = ({ id, claim }: { id: string; claim: string }): CheckedClaim => ({
    id,
    claim: clip(claim, UNCHECKED_CHARS),
    verdict: "not_checked",
    reason: clip(reason ?? "The critic gave no verdict.", UNCHECKED_CHARS),
    score: 0,
    checks: [],
    evidence: [],
  });
  const lists = listsOf(verdicts?.claims ?? request?.claims.map(unchecked) ?? []);
  const whole = lists.claims.every(({ verdict }) => verdict !== "not_checked");
  return {
    ...lists,
    status: whole ? "complete" : (STOPPED[ending.cause] ?? "partial"),
    answer: `${lists.findings.length} of ${plural(lists.claims.length, "claim")} passed.`,
    gaps: reason ? [{ reason }] : [],
    confidence: { level: "none", reason: "A check has a score for each claim instead." },
    prompts: verdicts?.prompts ?? [],
  };
}

const kind: Kind<CheckRun> = {
  worker: "critic",
  listedAs: "check",
  titleOf: ({ check }) => `Check ${plural(check.count, "claim")}`,
  identityOf: ({ check }) => check.digest,
  requestOf: ({ check }) => check.request,
  answerOf,
  afterResult({ check: { digest, count, request }, ...run }, { status }) {
    // A failed check keeps its request, for its dead letter to be replayed.
    return { ...run, check: { digest, count, request: status === "failed" ? request : undefined } };
  },
  abridge: (result) => ({
    ...result,
    ...listsOf(verdictsWithin(result.claims ?? [], CHECK_LIMITS.abridgedVerdictBytes)),
  }),
};

export const check = { ...kind, rules: { takeCheck, checked, overrule } };
