import { useState } from "preact/hooks";
import { modeOf } from "#exports";
import { LIMITS } from "../../../contracts/src/limits.ts";
import { api, newId, type Ruling, type Run } from "../api.ts";
import { useAction, useEvents, useLoad, useTitle } from "../hooks.ts";
import { isNotFound } from "../http.ts";
import { Await, Empty, Failure, Icon, Spend, Status, Time } from "../parts/basics.tsx";
import { Export } from "../parts/export.tsx";
import { Decision, submitted } from "../parts/forms.tsx";
import { ReportProgress } from "../report/progress.tsx";
import { go, linkTo } from "../router.ts";
import { heard, NO_ACTIVITY } from "../run/activity.ts";
import { Live, Plan, Trail } from "../run/live.tsx";
import { CurrentNotes } from "../run/result-notes.tsx";
import { ResultView } from "../run/result.tsx";
import { useMe, useRole } from "../session.ts";
import { dollars, t } from "../words/index.ts";

export function RunPage({ id, show }: { id: string; show: string | null }) {
  const loaded = useLoad(() => api.run(id), [id]);
  const mayAsk = useRole("asker");
  const [activity, setActivity] = useState(NO_ACTIVITY);
  useEvents(
    activity.ended ? undefined : `runs/${encodeURIComponent(id)}/events`,
    (type, ...rest) => {
      setActivity((earlier) => heard(earlier, type, ...rest));
      if (type !== "draft" && !loaded.value?.result) loaded.reload();
    },
  );
  useTitle(loaded.value?.question ?? t.heading.run);

  async function overrule(ruling: Ruling) {
    await api
      .overrule(id, { ...ruling, version: loaded.value?.result?.version ?? 0 })
      .finally(loaded.reload);
    // The finding has moved, and the trail has grown.
    location.replace(linkTo(`runs/${id}`));
    setActivity({ ...activity, ended: false });
  }

  if (loaded.value?.rows) location.replace(linkTo(`checklists/${id}`));
  const { outline, sections } = loaded.value?.result ?? {};
  // A run that stopped at its outline has nothing to show but that.
  if (outline && !sections && mayAsk) location.replace(linkTo("report", { from: id }));
  if (isNotFound(loaded.error)) {
    return (
      <Empty title={t.run.missing}>
        <a href={linkTo("runs")}>{t.run.seeAll}</a>
      </Empty>
    );
  }
  return (
    <Await of={loaded}>
      {(run) => (
        <>
          <Head run={run} onCancelled={loaded.reload} />
          {run.result && <CurrentNotes result={run.result} />}
          {run.result ? (
            <ResultView result={run.result} show={show} onOverrule={overrule}>
              <Plan steps={run.result.plan} />
              {run.kind === "research" && !outline && <FollowUp run={run} />}
              {outline && mayAsk && <a href={linkTo("report", { from: id })}>{t.report.again}</a>}
              <Trail trace={activity.trace} />
            </ResultView>
          ) : run.runKind === "report" ? (
            <ReportProgress run={run} onChanged={loaded.reload} />
          ) : (
            <Live run={run} activity={activity} onChanged={loaded.reload} />
          )}
        </>
      )}
    </Await>
  );
}

function Head({ run, onCancelled }: { run: Run; onCancelled: () => void }) {
  const { id, ref, batch, label, follows, mode, cost, budgetUsd, result } = run;
  const question = result?.title ?? run.question;
  const isOwn = useMe().user === run.user;
  const mayCancel = useRole(isOwn ? "asker" : "reviewer");
  const searched = result?.retrieval;
  return (
    <header class="page-head">
      <div class="stack tight grow">
        <a class="crumb" href={linkTo(batch ? `checklists/${batch}` : "runs")}>
          <Icon name="left" />
          {batch ? (label ?? t.heading.checklist) : t.nav.runs}
        </a>
        <h1 class={question.length > 200 ? "long" : ""}>
          {ref && <span class="ref">{ref}</span>}
          {question}
        </h1>
        <p class="meta">
          <Status status={run.status} kind={run.kind} />
          <Time at={run.acceptedAt} />
          {mode && (
            <span>{[t.mode[modeOf({ ...run, mode })], ...(result?.models ?? [])].join(" · ")}</span>
          )}
          {searched && (
            <span title={searched.reason}>
              {t.run.searched(searched.documentsInScope, searched.method === "hybrid")}
            </span>
          )}
          {result && <span>{dollars(cost.usd)}</span>}
          {follows && <a href={linkTo(`runs/${follows}`)}>{t.run.follows}</a>}
        </p>
      </div>
      <div class="row">
        {!result && budgetUsd !== undefined && (
          <Spend label={t.live.budget} spent={cost.usd} limit={budgetUsd} />
        )}
        {result && <Export results={[result]} name={id} />}
        {!result && mayCancel && (
          <Decision
            danger
            label={t.run.stop}
            title={t.run.stopTitle}
            confirm={t.run.stop}
            onConfirm={() => api.cancel(id).then(onCancelled)}
          >
            <p>{t.run.stopNote}</p>
          </Decision>
        )}
      </div>
    </header>
  );
}

function FollowUp({ run }: { run: Run }) {
  const { busy, error, run: act } = useAction();
  if (!useRole("asker")) return null;
  async function ask(question: string) {
    // The same mode, so that a private question's follow-up stays private.
    const { id } = await api.submit({ id: newId(), question, follows: run.id, mode: modeOf(run) });
    go(`runs/${id}`);
  }
  return (
    <form class="stack" onSubmit={submitted((fields) => act(() => ask(fields("question"))))}>
      <div class="row">
        <input
          class="grow"
          name="question"
          required
          maxLength={LIMITS.questionChars}
          autocomplete="off"
          placeholder={t.run.followUp}
          aria-label={t.run.followUp}
        />
        <button disabled={busy}>{t.ask.submit}</button>
      </div>
      <Failure error={error} />
    </form>
  );
}
