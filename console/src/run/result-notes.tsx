import { approvalWords, withChangedSources, type ShownResult } from "#exports";
import { api } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { Notice } from "../parts/basics.tsx";
import { t } from "../words/index.ts";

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
