// A person approves a run's answer, as it is or with changes of their own.
import {
  LIMITS,
  yesOrNo,
  type Approval,
  type BodyOf,
  type DecideAnswer,
  type Evidence,
  type Finding,
  type Result,
  type ShortAnswer,
} from "#contracts";
import { clip, digest, invalid, oneLine, plural } from "#runtime";
import { languageOf } from "#search";
import { judgedByPerson } from "../run/review.ts";
import type { Context } from "../run/run.ts";
import { amend, refuseIfStale, wholeResultOf, type Whole } from "./amend.ts";
import { textOf } from "./answer.ts";
import type { Question } from "./question.ts";

const THEIRS = {
  en: (by: string) => `Answered by ${by}, and not checked`,
  es: (by: string) => `Respuesta de ${by}, sin comprobar`,
};

interface Deciding {
  readonly decision: BodyOf<typeof DecideAnswer>;
  readonly whole: Whole;
  /** Where the decision's quotes stand. */
  readonly quoted: readonly Evidence[];
  /** Marks of the documents in the run's scope. */
  readonly documents: readonly string[];
}

/** The findings that an answer rests on. */
export const basisOf = ({ short, findings }: Pick<Result, "short" | "findings">) =>
  short ? findings.filter(({ id = "" }) => short.findings.includes(id)) : findings;

export const quotedBy = (
  { by, at }: Pick<Approval, "by" | "at">,
  evidence: Evidence,
  id: string,
): Finding => ({
  id,
  claim: oneLine(evidence.quote),
  evidence: [evidence],
  verdict: "supported",
  reason: "A person added this quote.",
  checks: [],
  reviewed: { by, at, criticVerdict: "not_checked" },
});

export function typedAnswer(
  text: string,
  basis: readonly Finding[],
  type?: ShortAnswer["type"],
): ShortAnswer {
  const yesNo = type === "choice" ? undefined : yesOrNo(text.replace(/\.$/, ""));
  return {
    type: yesNo ? "yesno" : !type || type === "yesno" ? "text" : type,
    value: yesNo ?? text,
    findings: basis.flatMap(({ id }) => id ?? []),
    review: false,
  };
}

/** What follows from an approval. A person's own words earn no confidence, which comes from checks. */
export function asApproved<R extends Pick<Result, "question" | "short" | "findings">>(
  result: R,
  approval: Approval,
) {
  const { question, short, findings } = result;
  const { by, kind, comment } = approval;
  const theirs = `${THEIRS[languageOf(question)](by)}: ${[short?.value, comment].filter(Boolean).join(". ")}`;
  const isChecked = kind === "accepted";
  const confidence: Result["confidence"] = isChecked
    ? { level: "high", reason: `${by} accepted it.` }
    : { level: "none", reason: `It is the answer of ${by}, and was not checked.` };
  const answer = [!isChecked && theirs.replace(/\[(\d+)\]/g, "($1)"), textOf(findings)]
    .filter(Boolean)
    .join("\n");
  return { ...result, approval, answer, confidence, status: "complete" as const };
}

/** The next free ids for findings. */
function idsAfter({ findings, rejected }: Result) {
  const last = Math.max(
    0,
    ...[...findings, ...rejected].map(({ id }) => Number(id?.slice(1)) || 0),
  );
  return (index: number) => `f${last + index + 1}`;
}

function decided(result: Result, { decision, quoted }: Deciding, at: string): Result {
  const { by, answer, own, comment = result.approval?.comment } = decision;
  const { short, approval: earlier } = result;
  const findingOf = (quote: Evidence) =>
    result.findings.find(({ evidence }) =>
      evidence.some(
        (e) => e.snapshot === quote.snapshot && e.start === quote.start && e.end === quote.end,
      ),
    );
  const idAt = idsAfter(result);
  const named = quoted.map(
    (quote, index) => findingOf(quote) ?? quotedBy({ by, at }, quote, idAt(index)),
  );
  const basis = [...new Set([...named, ...(own ? [] : basisOf(result))])];
  const findings = [...new Set([...result.findings, ...named])];

  const typed = answer === undefined ? undefined : typedAnswer(answer, basis, short?.type);
  const isChanged = typed !== undefined && (own || typed.value !== short?.value);
  const kept: ShortAnswer | undefined = short && {
    type: short.type,
    value: short.value,
    condition: short.condition,
    findings: basis.flatMap(({ id }) => id ?? []),
    review: false,
  };
  const next = { ...result, findings, short: isChanged ? typed : kept };
  const isAnswer = next.short ? next.short.value !== null : findings.length > 0;
  if (!isAnswer && quoted.length > 0)
    throw invalid("The row has no answer. Give one with the quote.");
  if (!isAnswer && !["partial", "insufficient_evidence"].includes(result.status))
    throw invalid(
      `Run ${result.id} ended ${result.status}, with no answer to accept. Give your own.`,
    );

  // A person's words stay theirs when somebody accepts them.
  const isTheirs = isChanged || (earlier !== undefined && earlier.kind !== "accepted");
  const kind = isTheirs ? (basis.length > 0 ? "edited" : "own") : "accepted";
  const author = !isChanged && isTheirs ? earlier : { by, at };
  const approval = { by, at, ...author, kind, ...(comment && { comment }) } as const;
  return isAnswer ? asApproved(next, approval) : { ...next, approval };
}

export function decideAnswer<R extends Question>(run: R, deciding: Deciding, context: Context): R {
  const { decision, whole, quoted, documents } = deciding;
  const { by, answer, own, version } = decision;
  const before = wholeResultOf(run, whole);
  const mark = digest(decision);
  // Its reply was lost, and it has been sent again.
  if (run.decided?.mark === mark && before.version === run.decided.version) return run;
  refuseIfStale(run, before, version);
  if (own && answer === undefined) throw invalid("An answer of your own needs its text.");

  const result = decided(before, deciding, new Date(context.now).toISOString());
  const isChanged = result.short?.value !== before.short?.value;
  const did = isChanged ? `answered "${answer}"` : "accepted the answer";
  const reason = clip(
    `${did}${quoted.length > 0 ? `, and added ${plural(quoted.length, "quote")}` : ""}.`,
    LIMITS.reasonChars,
  );
  return amend(
    {
      ...judgedByPerson(run, !isChanged),
      decided: { mark, version: (run.amendments ?? 0) + 1, documents },
    },
    result,
    [{ at: context.now, type: "approved", addedMicroUsd: 0, by, reason }],
    context,
  );
}

/** After a verdict on a finding. An approval stands only while all that it rests on does. */
export function approvalAfter(before: Result, after: Result): Result {
  const { approval, short } = before;
  if (!approval) return after;
  const stands =
    short?.value && basisOf(after).length === short.findings.length && after.short?.value;
  return stands ? asApproved(after, approval) : { ...after, approval: undefined };
}
