// A check: the critic alone, on claims or whole texts that the caller wrote.
import {
  CHECK_LIMITS,
  checkedTexts,
  verdictsWithin,
  type BodyOf,
  type CheckedClaim,
  type CheckRequest,
  type ClaimsChecked,
  reportedMode,
  type Mode,
  type Status,
  type TextsRequest,
} from "#contracts";
import { clip, digest, invalid, plural } from "#runtime";
import { mayTake, take, type JobRequest } from "../run/jobs.ts";
import {
  end,
  newRun,
  type Admitted,
  type BaseRun,
  type Context,
  type Ending,
  type Limited,
} from "../run/run.ts";
import type { Answer, Kind } from "./kind.ts";

type Verdicts = BodyOf<typeof ClaimsChecked>;

type Request = CheckRequest | TextsRequest;
type Unchecked = Pick<CheckedClaim, "id" | "claim" | "start" | "end">;

export interface CheckRun extends BaseRun {
  readonly kind: "check";
  /** The caller's text is dropped once it has verdicts, and `digest` stands for it. */
  readonly check: {
    readonly digest: string;
    readonly count: number;
    readonly request?: Request | undefined;
    /** The claims of its texts, in case they get no verdicts. */
    readonly split?: readonly Unchecked[] | undefined;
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
  request: Request & Limited,
  now: number,
  split?: readonly Unchecked[],
): CheckRun {
  const { budgetUsd, mode, user, limitedTo } = request;
  // Kept for a resend, which must get the documents that its limits stood for at first.
  const documentSets = limitedTo && request.documentSets;
  const count = "claims" in request ? request.claims.length : (split?.length ?? 0);
  return {
    ...newRun(
      { ...given, request: { label: "check", budgetUsd, mode, user, limitedTo, documentSets } },
      "en",
      now,
    ),
    kind: "check",
    check: { digest: digest(request), count, request, ...(split && { split }) },
  };
}

/** The claims of some texts, which may be no more than one check holds. */
export async function splitTexts({ texts }: TextsRequest): Promise<Unchecked[]> {
  // The Markdown parser would slow every start.
  const { claimsOfText } = await import("#claims");
  const claims = texts.flatMap((one) => claimsOfText({ ...one, source: [] }));
  if (claims.length > CHECK_LIMITS.claims) {
    throw invalid(
      `The texts have ${claims.length} claims, and a check takes ${CHECK_LIMITS.claims}. Send several requests.`,
    );
  }
  return claims.map(({ id, claim, start, end }) => ({
    id,
    claim: clip(claim, UNCHECKED_CHARS),
    start,
    end,
  }));
}

/** How much of its caller's text a check holds. */
export function charsOf({ check: { request } }: CheckRun): number {
  if (!request) return 0;
  const pieces =
    "claims" in request
      ? request.claims.flatMap(({ claim, evidence }) => [
          claim,
          ...evidence.flatMap((e) => [e.text, e.quote]),
        ])
      : request.texts.flatMap(({ text, source }) => [
          text,
          ...[source].flat().map((one) => (typeof one === "string" ? one : one.text)),
        ]);
  return pieces.reduce((total, text = "") => total + text.length, 0);
}

function takeCheck(
  before: CheckRun,
  asked: JobRequest,
  context: Context,
): [CheckRun, (Request & { mode: Mode }) | undefined] {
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
const listsOf = (claims: CheckedClaim[], texts?: readonly { id: string }[]) => ({
  claims,
  ...(texts && {
    texts: checkedTexts(
      texts.map(({ id }) => id),
      claims,
    ),
  }),
  findings: claims.filter(({ verdict }) => verdict === "supported"),
  rejected: claims.filter(({ verdict }) => verdict !== "supported"),
});

/** A check is complete when every claim has a verdict, whether or not it passed. */
function answerOf({ check: { request, split, verdicts } }: CheckRun, ending: Ending): Answer {
  const reason = "reason" in ending ? ending.reason : undefined;
  const unchecked = ({ id, claim, start, end }: Unchecked): CheckedClaim => ({
    id,
    ...(start !== undefined && { start, end }),
    claim: clip(claim, UNCHECKED_CHARS),
    verdict: "not_checked",
    reason: clip(reason ?? "The critic gave no verdict.", UNCHECKED_CHARS),
    score: 0,
    checks: [],
    evidence: [],
  });
  const asked = request && "claims" in request ? request.claims : (split ?? []);
  const texts = request && "texts" in request ? request.texts : undefined;
  const lists = listsOf(verdicts?.claims ?? asked.map(unchecked), texts);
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
  abridge({ claims = [], texts, ...result }) {
    // With texts, a result holds each verdict three times and not twice.
    const bytes = CHECK_LIMITS.abridgedVerdictBytes * (texts ? 0.6 : 1);
    return { ...result, ...listsOf(verdictsWithin(claims, bytes), texts) };
  },
};

export const check = { ...kind, rules: { takeCheck, checked, overrule } };
