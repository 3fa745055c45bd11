import { useRef, useState } from "preact/hooks";
import type { ListedDocument, ResearchRequest, RunMode } from "#contracts";
import { LIMITS } from "../../../contracts/src/limits.ts";
import policies from "../../../examples/checklists/policies.csv";
import solid from "../../../examples/checklists/solid.csv";
import { allDocuments, api } from "../api.ts";
import { StartDialog } from "../checklist/start-dialog.tsx";
import { pickedFrom, startChecklist, type Picked } from "../checklist/start.ts";
import { useAction, useLoad } from "../hooks.ts";
import { Await, Empty, Failure, Field, Icon, PageHead, Section } from "../parts/basics.tsx";
import { CollectionChoice } from "../parts/collection-choice.tsx";
import { DropZone } from "../parts/drop-zone.tsx";
import { fieldsOf, FilePicker, Options, submitted } from "../parts/forms.tsx";
import { Jobs, NoDocuments } from "../parts/jobs.tsx";
import { RunList, useRuns } from "../parts/run-list.tsx";
import { RunSettings, settingsOf, useRunTerms } from "../parts/run-settings.tsx";
import { go, linkTo } from "../router.ts";
import { isSample, sampleFile } from "../samples.ts";
import { useRole } from "../session.ts";
import { t } from "../words/index.ts";

const RECENT_RUNS = 6;
const LABEL_CHARS = 64;
const STRATEGIES = ["direct", "loop", "plan", "tree"] as const;
const EXAMPLES = [
  ["policies", policies],
  ["solid", solid],
] as const;

export function AskPage() {
  const mayAsk = useRole("asker");
  const library = useLoad(allDocuments, []);
  const recent = useRuns({ limit: RECENT_RUNS });
  const [checklist, setChecklist] = useState<Picked | undefined>(undefined);
  const runs = recent.value?.length;
  // A newcomer who has tried one of the jobs has still to find the others.
  const showsJobs = mayAsk && runs !== undefined && runs < RECENT_RUNS;
  return (
    <>
      <PageHead title={t.ask.title} lead={t.ask.lead} />
      {mayAsk ? (
        <Composer files={library.value} checklist={checklist} setChecklist={setChecklist} />
      ) : (
        <Empty title={t.ask.readOnly}>{t.ask.readOnlyNote}</Empty>
      )}
      <div class="split even">
        <Section title={t.nav.documents}>
          <Await of={library}>
            {({ length }) =>
              length > 0 ? (
                <p>
                  <a href={linkTo("documents")}>{t.ask.library(length)}</a>
                </p>
              ) : (
                <NoDocuments />
              )
            }
          </Await>
          {mayAsk && <DropZone onAdded={library.reload} />}
        </Section>
        <div class="stack loose">
          {!(showsJobs && runs === 0) && (
            <Section title={t.ask.recent}>
              <Await of={recent}>
                {(listed) =>
                  runs === 0 ? (
                    <Empty title={t.runs.none}>{t.ask.noRuns}</Empty>
                  ) : (
                    <RunList runs={listed} />
                  )
                }
              </Await>
            </Section>
          )}
          {showsJobs && <Jobs files={library.value} onChecklist={setChecklist} />}
        </div>
      </div>
    </>
  );
}

interface ComposerProps {
  readonly files: readonly ListedDocument[] | undefined;
  /** The one that waits to be confirmed. */
  readonly checklist: Picked | undefined;
  readonly setChecklist: (picked: Picked | undefined) => void;
}

function Composer({ files, checklist, setChecklist }: ComposerProps) {
  const form = useRef<HTMLFormElement>(null);
  const { busy, error, run } = useAction();
  const [fields, setFields] = useState(() => fieldsOf(null));

  const terms = useRunTerms(fields, "runLimitUsd");
  const { provider, isAgent } = terms;

  const settings = (mode: RunMode): Omit<ResearchRequest, "question"> => ({
    ...settingsOf(fieldsOf(form.current), mode),
    strategy: mode === "agent" ? STRATEGIES.find((one) => one === fields("strategy")) : undefined,
  });

  async function ask(question: string) {
    const { id } = await api.submit({ ...settings(terms.mode), question });
    go(`runs/${id}`);
  }

  const read = async (file: File) => setChecklist(await pickedFrom(file));

  async function start(picked: Picked, mode: RunMode, totalBudgetUsd: number | undefined) {
    const label = picked.file.name.slice(0, LABEL_CHARS).toWellFormed();
    await startChecklist(picked, { ...settings(mode), label, totalBudgetUsd });
    go(`checklists/${picked.id}`);
  }

  return (
    <div class="stack">
      <form
        ref={form}
        class="composer"
        onInput={() => setFields(() => fieldsOf(form.current))}
        onSubmit={submitted((now) => run(() => ask(now("question"))))}
      >
        <textarea
          name="question"
          rows={3}
          required
          maxLength={LIMITS.questionChars}
          placeholder={t.ask.placeholder(t.samples.question)}
          aria-label={t.heading.question}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
            event.preventDefault();
            if (provider && !busy) form.current?.requestSubmit();
          }}
        />
        <div class="row">
          <FilePicker
            kind="file"
            accept=".csv,.tsv,.txt,.md,.xlsx,.xlsm,.docx,.jsonl,.ndjson"
            onPick={([file]) => file && run(() => read(file))}
          >
            <Icon name="list" />
            {t.checklist.upload}
          </FilePicker>
          <span class="soft small">{t.checklist.orTry}</span>
          {files?.some(isSample) && (
            <button
              type="button"
              class="quiet"
              onClick={() => run(async () => read(await sampleFile("questionnaire")))}
            >
              {t.samples.short}
            </button>
          )}
          {EXAMPLES.map(([name, text]) => (
            <button
              key={name}
              type="button"
              class="quiet"
              onClick={() => run(() => read(new File([text], `${name}.csv`)))}
            >
              {t.checklist.examples[name]}
            </button>
          ))}
          <span class="grow" />
          <CollectionChoice files={files} />
          <button class="primary" disabled={busy || !provider}>
            {t.ask.submit}
          </button>
        </div>
        <RunSettings terms={terms} budgetLabel={t.ask.budget}>
          {isAgent && (
            <Field label={t.ask.strategy}>
              <select name="strategy">
                <Options of={t.ask.strategies} />
              </select>
            </Field>
          )}
        </RunSettings>
      </form>
      {provider && <p class="soft small">{terms.describe(1)}</p>}
      <Failure error={terms.error} retry={terms.reload} />
      <Failure error={error} />
      {checklist && provider && (
        <StartDialog
          picked={checklist}
          terms={terms}
          onStart={(mode, total) => start(checklist, mode, total)}
          onClose={() => setChecklist(undefined)}
        />
      )}
    </div>
  );
}
