// What every change that a person makes to a finished result has in common.
import type { Result } from "#contracts";
import { clip, CotejoError, outage } from "#runtime";
import { appendTrail, privateTo, type Context, type TrailEntry } from "../run/run.ts";
import type { Question } from "./question.ts";

const CHANGES_SHOWN = 3;

/** The result, if it is stored apart, as it was after so many amendments. */
export type Whole = { readonly result: Result; readonly version: number } | undefined;

export function wholeResultOf({ id, result, amendments = 0 }: Question, whole: Whole): Result {
  if (!result) throw new CotejoError("conflict", `Run ${id} has no result yet.`);
  if (!result.abridged) return result;
  if (whole?.version === amendments) return whole.result;
  throw outage(`The result of run ${id} has just changed. Try again.`);
}

function changeIn(entry: TrailEntry): string | undefined {
  if (entry.type === "overruled")
    return `${entry.by} ruled "${clip(entry.claim, 150)}" ${entry.verdict}.`;
  return entry.type === "approved" && entry.version ? `${entry.by} ${entry.reason}` : undefined;
}

/** A decision must not fall on a result that its maker has not seen. */
export function refuseIfStale({ id, trail }: Question, { version = 0 }: Result, seen = version) {
  if (seen === version) return;
  const since = trail.filter((entry) => (entry.version ?? 0) > seen).slice(-CHANGES_SHOWN);
  const refusal = `Run ${id} is at version ${version}, not ${seen}, so nothing was decided.`;
  throw new CotejoError(
    "conflict",
    [refusal, ...since.flatMap((one) => changeIn(one) ?? [])].join(" "),
  );
}

export function amend<R extends Question>(
  run: R,
  result: Result,
  entries: readonly TrailEntry[],
  { effects }: Context,
): R {
  const { amendments = 0 } = run;
  const version = amendments + 1;
  if (run.result?.abridged) effects.push({ type: "removeResult", version: amendments });
  return appendTrail(
    {
      ...run,
      stage: "finishing",
      reuseKey: undefined,
      amendments: version,
      result: { ...result, version, privateTo: privateTo(run) },
    },
    ...entries.map((entry) => ({ ...entry, version })),
  );
}
