import { useEffect, useRef, useState } from "preact/hooks";
import type { ReportRequest } from "#contracts";
import { readOutline, writeOutline } from "#exports";
import { LIMITS } from "../../../contracts/src/limits.ts";
import { allDocuments, api } from "../api.ts";
import { useAction, useEvents, useLoad } from "../hooks.ts";
import { Failure, Field, Notice, PageHead } from "../parts/basics.tsx";
import { CollectionChoice } from "../parts/collection-choice.tsx";
import { fieldsOf, submitted } from "../parts/forms.tsx";
import { RunSettings, settingsOf, useRunTerms } from "../parts/run-settings.tsx";
import { go, linkTo } from "../router.ts";
import { isSample, sampleFile } from "../samples.ts";
import { t } from "../words/index.ts";

/** `from` is the run whose outline is edited, which may still be planning it. */
export function ReportPage({ from }: { from: string | undefined }) {
  const form = useRef<HTMLFormElement>(null);
  const [fields, setFields] = useState(() => fieldsOf(null));
  const [question, setQuestion] = useState("");
  const [outline, setOutline] = useState("");
  const { busy, error, run } = useAction();
  const terms = useRunTerms(fields, "reportLimitUsd");
  const library = useLoad(allDocuments, []);

  const source = useLoad(async () => (from ? api.run(from) : undefined), [from]);
  const planned = source.value?.result;
  const isPlanning = from !== undefined && !planned && !source.error;
  useEvents(isPlanning ? `runs/${encodeURIComponent(from)}/events` : undefined, source.reload);
  useEffect(() => {
    if (!planned?.outline) return;
    setOutline(writeOutline(planned.outline));
    setQuestion(planned.question === planned.title ? "" : planned.question);
  }, [planned?.id]);

  const mayPlan = terms.isAgent && question.trim() !== "";
  async function start(asked: Pick<ReportRequest, "question" | "outline" | "outlineOnly">) {
    const request = { ...settingsOf(fieldsOf(form.current), terms.mode), ...asked };
    return (await api.submitReport(request)).id;
  }
  const plan = async () =>
    location.replace(linkTo("report", { from: await start({ question, outlineOnly: true }) }));
  const write = async () =>
    go(
      `runs/${await start({
        question: mayPlan ? question : undefined,
        outline: outline.trim() ? readOutline(outline) : undefined,
      })}`,
    );

  const takeSample = async () => setOutline(await (await sampleFile("outline")).text());

  const isIdle = terms.provider !== undefined && !busy && !isPlanning;
  return (
    <>
      <PageHead title={t.report.title} lead={t.report.lead} />
      <form
        ref={form}
        class="stack"
        onInput={() => setFields(() => fieldsOf(form.current))}
        onSubmit={submitted(() => run(write))}
      >
        {terms.isAgent && (
          <>
            <Field label={t.heading.question}>
              <textarea
                rows={2}
                maxLength={LIMITS.questionChars}
                placeholder={t.report.placeholder}
                value={question}
                onInput={({ currentTarget }) => setQuestion(currentTarget.value)}
              />
            </Field>
            <div class="row">
              <button type="button" disabled={!isIdle || !mayPlan} onClick={() => run(plan)}>
                {t.report.plan}
              </button>
              <span class="soft small">{t.report.planNote}</span>
            </div>
          </>
        )}
        {isPlanning && <Notice tone="busy">{t.report.planning}</Notice>}
        {planned && !planned.outline && (
          <Notice tone="bad">
            {t.reason(planned.gaps[0]?.reason ?? t.status[planned.status])}
          </Notice>
        )}
        <Field label={t.report.outline}>
          <textarea
            class="outline"
            rows={14}
            placeholder={t.report.example}
            value={outline}
            onInput={({ currentTarget }) => setOutline(currentTarget.value)}
          />
        </Field>
        <p class="soft small">
          {t.report.outlineNote} {terms.provider && !terms.isAgent && t.report.needsOutline}
        </p>
        <RunSettings terms={terms} budgetLabel={t.report.budget} />
        <div class="row">
          <span class="soft small grow lead">{terms.provider && terms.describe(1)}</span>
          {!outline && library.value?.some(isSample) && (
            <button type="button" class="quiet" onClick={() => run(takeSample)}>
              {t.samples.outline}
            </button>
          )}
          <CollectionChoice files={library.value} />
          <button class="primary" disabled={!isIdle || !(mayPlan || outline.trim())}>
            {t.report.write}
          </button>
        </div>
        <Failure error={terms.error} retry={terms.reload} />
        <Failure error={error ?? source.error} />
      </form>
    </>
  );
}
