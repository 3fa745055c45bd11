import { useEffect, useState } from "preact/hooks";
import type { Result } from "#contracts";
import { modeOf } from "#exports";
import { collectionTitlesOf } from "#wording";
import { LIMITS } from "../../../contracts/src/limits.ts";
import { api, type Ruling, type Run } from "../api.ts";
import { useAction, useEvents, useLoad, useTitle } from "../hooks.ts";
import { isNoSuchRun } from "../http.ts";
import { Await, Empty, Failure, Icon, Spend, Status, Time } from "../parts/basics.tsx";
import { Export } from "../parts/export.tsx";
import { Decision, submitted } from "../parts/forms.tsx";
import { titleOf } from "../parts/run-list.tsx";
import { ReportProgress } from "../report/progress.tsx";
import { go, linkTo } from "../router.ts";
import { heard, NO_ACTIVITY } from "../run/activity.ts";
import { Live, Plan, Trail } from "../run/live.tsx";
import { CurrentNotes, LastDecision, UnreportedCost } from "../run/result-notes.tsx";
import { ResultView } from "../run/result.tsx";
import { useMe, useRole } from "../session.ts";
import { dollars, t } from "../words/index.ts";

export function RunPage({ id, show }: { id: string; show: string | null }) {
  const loaded = useLoad(() => api.run(id), [id]);
  const mayAsk = useRole("asker");
  const [activity, setActivity] = useState(NO_ACTIVITY);
  // A run's own stream ends with its result. What people make of that is told to the tenant.
  useEvents(
    activity.ended ? "events" : `runs/${encodeURIComponent(id)}/events`,
    (type, data, position) => {
      if (activity.ended) {
        if (type === "ready" || (type === "amended" && (data as Result).id === id)) loaded.reload();
        return;
      }
      setActivity((earlier) => heard(earlier, type, data, position));
      if (type !== "draft" && !loaded.value?.result) loaded.reload();
    },
  );
  const version = loaded.value?.result?.version ?? 0;
  // The trail grows with each version, and is read again from the run's stream.
  useEffect(() => setActivity((earlier) => ({ ...earlier, ended: false })), [version]);
  useTitle(loaded.value?.question ?? t.heading.run);

  const overrule = (ruling: Ruling) =>
    api.overrule(id, { ...ruling, version }).finally(loaded.refresh);

  if (loaded.value?.rows) location.replace(linkTo(`checklists/${id}`));
  const { outline, sections } = loaded.value?.result ?? {};
  // A run that stopped at its outline has nothing to show but that.
  if (outline && !sections && mayAsk) location.replace(linkTo("report", { from: id }));
  if (isNoSuchRun(loaded.error)) {
    return (
      <Empty title={t.run.missing}>
        <a href={linkTo("runs")}>{t.run.seeAll}</a>
      </Empty>
    );
  }
  return (
    <Await of={loaded}>
      {(run) => {
        const { result } = run;
        const head = (isPaused = false) => (
          <Head run={isPaused ? { ...run, status: "paused" } : run} onCancelled={loaded.refresh} />
        );
        const unfinished = { run, head, onChanged: loaded.refresh };
        if (!result)
          return run.runKind === "report" ? (
            <ReportProgress {...unfinished} />
          ) : (
            <Live {...unfinished} activity={activity} />
          );
        return (
          <>
            {head()}
            <CurrentNotes result={result} />
            <UnreportedCost result={result} trace={activity.trace} />
            <LastDecision trace={activity.trace} />
            <ResultView result={result} show={show} onOverrule={overrule}>
              <Plan steps={result.plan} />
              {run.kind === "research" && !outline && <FollowUp run={run} />}
              {outline && mayAsk && <a href={linkTo("report", { from: id })}>{t.report.again}</a>}
              <Trail trace={activity.trace} />
            </ResultView>
          </>
        );
      }}
    </Await>
  );
}

function Head({ run, onCancelled }: { run: Run; onCancelled: () => Promise<void> }) {
  const { id, ref, batch, label, follows, mode, cost, budgetUsd, collections, result } = run;
  const question = result?.title ?? titleOf(run);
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
          {collections && (
            <span>{`${t.heading.collection}: ${collectionTitlesOf(collections)}`}</span>
          )}
          {searched && (
            <span title={t.reason(searched.reason ?? "")}>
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
  const [mode, budgetUsd] = [modeOf(run), run.budgetUsd];
  if (!useRole("asker")) return null;
  async function ask(question: string) {
    // On the same terms: a private question's follow-up stays private, and a cap stays a cap.
    const { id } = await api.submit({ question, follows: run.id, mode, budgetUsd });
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
      {mode === "agent" && budgetUsd !== undefined && (
        <p class="soft small">{t.run.sameCap(dollars(budgetUsd))}</p>
      )}
      <Failure error={error} />
    </form>
  );
}
