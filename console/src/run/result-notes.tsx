import type { TraceEntry } from "#contracts";
import { approvalWords, withChangedSources, type ShownResult } from "#exports";
import { api, traceOf } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { Notice } from "../parts/basics.tsx";
import { dollars, moment, t } from "../words/index.ts";
import { lastDecisionIn, unreportedUsd } from "./activity.ts";

/** Who has approved an answer, and whether its sources have changed since. */
export const ResultNotes = ({ result: { approval, changedSources } }: { result: ShownResult }) => (
  <>
    {changedSources && <Notice tone="warn">{t.changedSince(changedSources.join(", "))}</Notice>}
    {approval && (
      <Notice tone="plain">
        {[approvalWords(approval, t), approval.comment].filter(Boolean).join(" ")}
      </Notice>
    )}
  </>
);

export function CurrentNotes({ result }: { result: ShownResult }) {
  const { value } = useLoad(
    () => withChangedSources([result], api.standing),
    [result.id, result.version],
  );
  return <ResultNotes result={value?.[0] ?? result} />;
}

export function LastDecision({ trace }: { trace: readonly TraceEntry[] }) {
  const decision = lastDecisionIn(trace);
  if (!decision) return null;
  const { type, by, at, reason, claim = "", verdict = "unsupported" } = decision;
  const did =
    type === "overruled" ? t.run.overruled(by, claim, t.verdict[verdict]) : t.run[type](by);
  return (
    <Notice tone="plain">
      <span>
        {did} <q>{reason}</q> <span class="soft">{moment(at)}</span>
      </span>
    </Notice>
  );
}

/** Why a run that was cut short in a call cost more than it had spent just before. */
export function UnreportedCost({
  result,
  trace,
}: {
  result: ShownResult;
  trace: readonly TraceEntry[];
}) {
  const steps = useLoad(
    () =>
      Promise.all(
        result.status === "cancelled" ? (result.plan ?? []).map(({ id }) => traceOf(id)) : [],
      ),
    [result.id],
  );
  const usd = unreportedUsd([...trace, ...(steps.value ?? []).flat()]);
  return usd > 0 ? <Notice tone="plain">{t.run.unreported(dollars(usd))}</Notice> : null;
}
