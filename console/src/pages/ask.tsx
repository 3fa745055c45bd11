import { useRef, useState } from "preact/hooks";
import type { ResearchRequest } from "#contracts";
import { LIMITS } from "../../../contracts/src/limits.ts";
import policies from "../../../examples/checklists/policies.csv";
import solid from "../../../examples/checklists/solid.csv";
import { api, newId } from "../api.ts";
import { MAX_QUESTIONS, startChecklist, type Picked } from "../checklist/start.ts";
import { useAction, useLoad, useRunChanges } from "../hooks.ts";
import { Await, Empty, Failure, Field, Icon, PageHead, Section } from "../parts/basics.tsx";
import { DropZone } from "../parts/drop-zone.tsx";
import {
  DecisionDialog,
  fieldsOf,
  FilePicker,
  optionalNumber,
  Options,
  submitted,
} from "../parts/forms.tsx";
import { RunList } from "../parts/run-list.tsx";
import { collectionsOf, RunSettings, settingsOf, useRunTerms } from "../parts/run-settings.tsx";
import { go, linkTo } from "../router.ts";
import { useRole } from "../session.ts";
import { t } from "../words/index.ts";

const RECENT_RUNS = 6;
const PREVIEWED_ROWS = 100;
const LABEL_CHARS = 64;
const STRATEGIES = ["direct", "loop", "plan", "tree"] as const;
const EXAMPLES = [
  ["policies", policies],
  ["solid", solid],
] as const;

export function AskPage() {
  const mayAsk = useRole("asker");
  const library = useLoad(() => api.documents(), []);
  const recent = useLoad(() => api.runs({ limit: RECENT_RUNS, withoutRows: true }), []);
  useRunChanges(recent.reload);
  const { files = [], next } = library.value ?? {};
  return (
    <>
      <PageHead title={t.ask.title} lead={t.ask.lead} />
      {mayAsk ? (
        <Composer collections={collectionsOf(files)} />
      ) : (
        <Empty title={t.ask.readOnly}>{t.ask.readOnlyNote}</Empty>
      )}
      <div class="split even">
        <Section title={t.nav.documents}>
          <Await of={library}>
            {() =>
              files.length > 0 ? (
                <p>
                  <a href={linkTo("documents")}>
                    {t.ask.library(files.length, next !== undefined)}
                  </a>
                </p>
              ) : (
                <p class="soft">{t.ask.noDocuments}</p>
              )
            }
          </Await>
          {mayAsk && <DropZone onAdded={library.reload} />}
        </Section>
        <Section title={t.ask.recent}>
          <Await of={recent}>
            {({ runs }) =>
              runs.length > 0 ? (
                <RunList runs={runs} />
              ) : (
                <Empty title={t.runs.none}>{t.ask.noRuns}</Empty>
              )
            }
          </Await>
        </Section>
      </div>
    </>
  );
}

function Composer({ collections }: { collections: readonly string[] }) {
  const form = useRef<HTMLFormElement>(null);
  const { busy, error, run } = useAction();
  const [checklist, setChecklist] = useState<Picked | undefined>(undefined);
  const [fields, setFields] = useState(() => fieldsOf(null));

  const terms = useRunTerms(fields, "runLimitUsd");
  const { provider, isAgent } = terms;

  const settings = async (): Promise<Omit<ResearchRequest, "question">> => ({
    ...(await settingsOf(fields, terms.mode)),
    strategy: isAgent ? STRATEGIES.find((one) => one === fields("strategy")) : undefined,
  });

  async function ask(question: string) {
    const { id } = await api.submit({ ...(await settings()), id: newId(), question });
    go(`runs/${id}`);
  }

  async function read(file: File) {
    const { questions } = await api.readChecklist(file);
    if (questions.length > MAX_QUESTIONS)
      throw new Error(t.checklist.tooLong(questions.length, MAX_QUESTIONS));
    setChecklist({ id: newId(), file, rows: questions });
  }

  async function start(picked: Picked, totalBudgetUsd: number | undefined) {
    const label = picked.file.name.slice(0, LABEL_CHARS).toWellFormed();
    await startChecklist(picked, { ...(await settings()), label, totalBudgetUsd });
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
          placeholder={t.ask.placeholder}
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
          <button class="primary" disabled={busy || !provider}>
            {t.ask.submit}
          </button>
        </div>
        <RunSettings terms={terms} budgetLabel={t.ask.budget} collections={collections}>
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
        <DecisionDialog
          title={checklist.file.name}
          confirm={t.checklist.start(checklist.rows.length)}
          onConfirm={(given) => start(checklist, optionalNumber(given("total")))}
          onClose={() => setChecklist(undefined)}
        >
          <ol class="list compact preview" tabIndex={0} aria-label={t.heading.checklist}>
            {checklist.rows.slice(0, PREVIEWED_ROWS).map(({ ref, question }, index) => (
              <li key={index}>
                <p>
                  {ref && <span class="ref">{ref}</span>}
                  {question}
                </p>
              </li>
            ))}
            {checklist.rows.length > PREVIEWED_ROWS && <li>…</li>}
          </ol>
          <p class="soft small">{terms.describe(checklist.rows.length)}</p>
          {(isAgent || fields("web")) && (
            <Field label={t.checklist.totalBudget}>
              <input name="total" type="number" min={0} step="any" />
            </Field>
          )}
        </DecisionDialog>
      )}
    </div>
  );
}
