// When a run may be given an earlier run's answer.
import { LIMITS, type Evidence, type Finding, type Result } from "#contracts";
import { digest, oneLine } from "#runtime";
import { wordsOf } from "#search";
import { appendTrail, end, type Context } from "../run/run.ts";
import { answerKeyOfRun } from "./approved-answers.ts";
import { withIds } from "./findings.ts";
import type { Question } from "./question.ts";

/** Only what cannot change the meaning goes: "C++" is not "C", and "papá" is not "papa". */
export const normalised = (question: string) =>
  oneLine(question.normalize("NFC").toLowerCase())
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[¿¡]|[\s?!.]+$/g, "")
    .trim();

type Asked = Pick<Question, "mode" | "limits"> & { request: Partial<Question["request"]> };

/** `basis` stands for the snapshots in scope, the user's preferences, the models and the prompts. */
export function reuseKeyOf({ request, mode, limits }: Asked, basis: string): string {
  const room = limits.findings === LIMITS.usualFindings ? [] : [limits.findings];
  return digest([
    normalised(request.question ?? ""),
    basis,
    mode,
    request.strategy,
    request.user,
    ...room,
    // What a run may recall depends on them.
    ...(request.limitedTo ? [request.limitedTo] : []),
    ...(request.answerType || request.choices ? [request.answerType, request.choices] : []),
  ]);
}

/** Whether a rerun asks just what the earlier run answered, with nothing but its searches. */
export function mayKeep(run: Question, earlier: Question): boolean {
  const { result } = earlier;
  if (!result || result.abridged || result.conflicts || run.request.web) return false;
  // An approved answer is given by its own rules, and may have been withdrawn.
  if (result.approval && result.status === "complete" && answerKeyOfRun(run)) return false;
  return (
    ["complete", "partial", "insufficient_evidence"].includes(result.status) &&
    !(run.earlier ?? earlier.earlier) &&
    reuseKeyOf(run, "") === reuseKeyOf(earlier, "")
  );
}

/** `moved` has the present place of each quote of the findings, in order. */
export function withMovedQuotes<R extends Pick<Result, "findings">>(
  result: R,
  moved: readonly Evidence[],
): R | undefined {
  const places = [...moved];
  const findings = result.findings.map(({ span: _span, ...finding }) => ({
    ...finding,
    evidence: places.splice(0, finding.evidence.length),
  }));
  const wordsIn = (list: readonly Finding[]) =>
    String(list.flatMap(({ evidence }) => evidence.map(({ quote }) => wordsOf(quote))));
  // A person may have overruled a finding since the quotes were looked up.
  const matches = places.length === 0 && wordsIn(findings) === wordsIn(result.findings);
  return matches ? { ...result, findings } : undefined;
}

interface Reusing {
  readonly fence: number;
  readonly earlier: Pick<Question, "searches"> & {
    readonly result: Result;
    readonly finishedAt: number;
  };
}

/** Results from before findings had ids get theirs here. */
function numbered({ findings, rejected }: Result) {
  if ([...findings, ...rejected].every(({ id }) => id)) return {};
  const passed = withIds(findings, 0);
  return { findings: passed.findings, rejected: withIds(rejected, passed.ids).findings };
}

export function reuse<R extends Question>(
  run: R,
  { fence, earlier }: Reusing,
  { now }: Context,
): R {
  if (run.fence !== fence || run.result) return run;
  const from = earlier.result.id;
  const result = {
    ...earlier.result,
    ...numbered(earlier.result),
    reused: { from, finishedAt: new Date(earlier.finishedAt).toISOString() },
  };
  const reason = `the answer of run ${from}`;
  // The first records stay, so that small changes cannot add up unnoticed.
  const noted = appendTrail(
    { ...run, searches: earlier.searches, private: result.privateTo !== undefined || undefined },
    { at: now, type: "reused", reason },
  );
  return end(noted, { cause: "reused", result });
}
