import pLimit from "p-limit";
import { useEffect, useState } from "preact/hooks";
import type { RunSummary } from "#contracts";
import { inChecklistOrder } from "#exports";
import { api, isOver, runsOfBatch } from "../api.ts";
import { useLoad, useRunChanges } from "../hooks.ts";
import { Await, Empty, Failure, PageHead, Progress, Status } from "../parts/basics.tsx";
import { Export } from "../parts/export.tsx";
import { Decision } from "../parts/forms.tsx";
import { Paged } from "../parts/paged.tsx";
import { linkTo } from "../router.ts";
import { useMe, useRole } from "../session.ts";
import { useStore } from "../store.ts";
import { abandon, resume, submissions } from "../submissions.ts";
import { dollars, moment, number, t } from "../words/index.ts";

export function ChecklistPage({ batch }: { batch: string }) {
  const me = useMe();
  const loaded = useLoad(async () => inChecklistOrder(await runsOfBatch(batch)), [batch]);
  useRunChanges(loaded.reload);
  const sending = useStore(submissions)[batch];
  useEffect(loaded.reload, [sending]);
  const [only, setOnly] = useState<RunSummary["status"] | undefined>(undefined);

  const runs = loaded.value ?? [];
  const mayCancel = useRole(runs.every(({ user }) => user === me.user) ? "asker" : "reviewer");
  const finished = runs.filter(({ status }) => isOver(status));
  const total = sending?.total ?? runs.length;
  const spent = runs.reduce((sum, { cost }) => sum + cost.usd, 0);
  const byStatus = Map.groupBy(runs, ({ status }) => status);

  async function stop() {
    abandon(me.id, batch);
    const unfinished = (await runsOfBatch(batch)).filter(({ status }) => !isOver(status));
    await pLimit(4).map(unfinished, ({ id }) => api.cancel(id));
  }

  const [first] = runs;
  return (
    <>
      <PageHead
        title={first?.label ?? t.heading.checklist}
        lead={
          first
            ? [t.checklist.questions(total), moment(first.acceptedAt), dollars(spent)].join(" · ")
            : ""
        }
      >
        {finished.length < total && (
          <>
            <Progress label={t.checklist.finished} done={finished.length} total={total} />
            {mayCancel && (
              <Decision
                danger
                label={t.run.stop}
                title={t.checklist.stopTitle}
                confirm={t.run.stop}
                onConfirm={stop}
              >
                <p>{t.run.stopNote}</p>
              </Decision>
            )}
          </>
        )}
        {finished.length > 0 && (
          <Export
            ids={finished.map(({ id }) => id)}
            name={batch}
            unfinished={total - finished.length}
          />
        )}
      </PageHead>
      <Failure error={sending?.error} retry={() => void resume(me.id, batch)} />
      <Await of={loaded}>
        {() =>
          total === 0 ? (
            <Empty title={t.checklist.missing}>
              <a href={linkTo("runs")}>{t.run.seeAll}</a>
            </Empty>
          ) : (
            <div class="stack">
              <div class="row" role="group" aria-label={t.heading.status}>
                {[...byStatus].map(([status, { length }]) => (
                  <button
                    key={status}
                    class="chip"
                    aria-pressed={status === only}
                    onClick={() => setOnly(status === only ? undefined : status)}
                  >
                    {t.status[status]} <b>{number(length)}</b>
                  </button>
                ))}
              </div>
              <Paged items={(only && byStatus.get(only)) ?? runs}>
                {(page) => (
                  <ul class="list runs" aria-label={t.nav.runs}>
                    {page.map((run) => (
                      <Row key={run.id} run={run} />
                    ))}
                  </ul>
                )}
              </Paged>
            </div>
          )
        }
      </Await>
    </>
  );
}

function Row({ run: { id, ref, question, status, cost } }: { run: RunSummary }) {
  const { value: result } = useLoad(
    async () => (isOver(status) ? (await api.run(id)).result : undefined),
    [id, status],
  );
  return (
    <li>
      <div class="grow">
        <a class="clamp" href={linkTo(`runs/${id}`)}>
          {ref && <span class="ref">{ref}</span>}
          {question}
        </a>
        {result && result.findings.length > 0 && (
          <p class="excerpt clamp">{result.findings.map(({ claim }) => claim).join(" ")}</p>
        )}
        {result?.conflicts?.length ? <p class="small caution">{t.heading.conflicts}</p> : null}
      </div>
      {cost.usd > 0 && <span class="soft figure">{dollars(cost.usd)}</span>}
      <Status status={status} />
    </li>
  );
}
