import type { RunSummary } from "#contracts";
import { collectionTitlesOf } from "#wording";
import { allReviews, api } from "../api.ts";
import { useLoad, useRunChanges } from "../hooks.ts";
import { linkTo } from "../router.ts";
import { useRole } from "../session.ts";
import { dollars, number, t } from "../words/index.ts";
import { Badge, Icon, Status, Time } from "./basics.tsx";

/** A page of runs that follows their changes. One whose step or row waits for a person shows that. */
export function useRuns(page: { limit?: number; after?: string | undefined }) {
  const mayReview = useRole("reviewer");
  const loaded = useLoad<RunSummary[]>(async () => {
    const { runs } = await api.runs({ ...page, withoutRows: true, withChanges: true });
    const paused =
      mayReview && runs.some(({ status }) => status === "running") ? await allReviews() : [];
    const waiting = new Set(paused.flatMap(({ parent, batch }) => [parent, batch]));
    return runs.map((run) =>
      run.status === "running" && waiting.has(run.id) ? { ...run, status: "paused" } : run,
    );
  }, [page.after]);
  useRunChanges(loaded.reload);
  return loaded;
}

/** A check has no question, and the server gives it an English title. */
export function titleOf({ kind, question }: RunSummary): string {
  const [, claims] = (kind === "check" && /^Check (\d+) claims?$/.exec(question)) || [];
  return claims ? t.check.run(Number(claims)) : question;
}

export const RunList = ({ runs }: { runs: readonly RunSummary[] }) => (
  <ul class="list runs" aria-label={t.nav.runs}>
    {runs.map((run) => (
      <Item key={run.id} run={run} />
    ))}
  </ul>
);

function Item({ run }: { run: RunSummary }) {
  const { id, ref, batch, label, cost, rows, collections } = run;
  return (
    <li>
      <div class="grow">
        <a class="clamp" href={linkTo(`${rows ? "checklists" : "runs"}/${id}`)}>
          {ref && <span class="ref">{ref}</span>}
          {titleOf(run)}
        </a>
        <p class="meta">
          <Time at={run.acceptedAt} />
          {run.runKind === "report" && <span>{t.nav.report}</span>}
          {collections && <span>{collectionTitlesOf(collections)}</span>}
          {rows && <span>{t.outOf(number(rows.ended), t.checklist.questions(rows.total))}</span>}
          {batch && (
            <a href={linkTo(`checklists/${batch}`)}>
              <Icon name="list" />
              {label ?? t.heading.checklist}
            </a>
          )}
        </p>
      </div>
      {run.changedSources && <Badge tone="warn">{t.checklist.changed}</Badge>}
      {cost.usd > 0 && <span class="soft figure">{dollars(cost.usd)}</span>}
      <Status status={run.status} kind={run.kind} />
    </li>
  );
}
