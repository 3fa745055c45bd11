// When a run may be given an earlier run's answer.
import { LIMITS, type Result } from "#contracts";
import { digest, oneLine } from "#runtime";
import { appendTrail, end, type Context } from "../run/run.ts";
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
    ...(request.answerType || request.choices ? [request.answerType, request.choices] : []),
  ]);
}

interface Reusing {
  readonly fence: number;
  readonly earlier: { readonly result: Result; readonly finishedAt: number };
}

export function reuse<R extends Question>(
  run: R,
  { fence, earlier }: Reusing,
  { now }: Context,
): R {
  if (run.fence !== fence || run.result) return run;
  const from = earlier.result.id;
  const { findings, ids } = withIds(earlier.result.findings, 0);
  const result = {
    ...earlier.result,
    findings,
    rejected: withIds(earlier.result.rejected, ids).findings,
    reused: { from, finishedAt: new Date(earlier.finishedAt).toISOString() },
  };
  const noted = appendTrail(run, { at: now, type: "reused", reason: `the answer of run ${from}` });
  return end(noted, { cause: "reused", result });
}
