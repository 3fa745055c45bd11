import { useRef, useState } from "preact/hooks";
import type { ResearchRequest } from "#contracts";
import { LIMITS } from "../../../contracts/src/limits.ts";
import policies from "../../../examples/checklists/policies.csv";
import solid from "../../../examples/checklists/solid.csv";
import { api, newId } from "../api.ts";
import { MAX_QUESTIONS, startChecklist, type Picked } from "../checklist/start.ts";
import { useAction, useLoad, useRunChanges } from "../hooks.ts";
import { Await, Empty, Failure, Field, Icon, PageHead, Section } from "../parts/basics.tsx";
import { DropZone, NAME_PATTERN } from "../parts/drop-zone.tsx";
import {
  DecisionDialog,
  fieldsOf,
  FilePicker,
  optionalNumber,
  Options,
  submitted,
} from "../parts/forms.tsx";
import { RunList } from "../parts/run-list.tsx";
import { go, linkTo } from "../router.ts";
import { useRole } from "../session.ts";
import { dollars, t } from "../words/index.ts";

const RECENT_RUNS = 6;
const PREVIEWED_ROWS = 100;
const LABEL_CHARS = 64;
const MODES = ["agent", "extractive", "local"] as const;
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
        <Composer collections={[...new Set(files.flatMap(({ collections }) => collections))]} />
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
  const stack = useLoad(() => Promise.all([api.mode(), api.budget()]), []);
  const [provider, budget] = stack.value ?? [];
  const { busy, error, run } = useAction();
  const [checklist, setChecklist] = useState<Picked | undefined>(undefined);
  const [fields, setFields] = useState(() => fieldsOf(null));

  const modes = MODES.filter((one) => one !== "agent" || provider?.mode === "agent");
  const mode = modes.find((one) => one === fields("mode")) ?? modes[0] ?? "extractive";
  const isAgent = provider !== undefined && mode === "agent";
  const each = Math.min(optionalNumber(fields("budget")) ?? Infinity, budget?.runLimitUsd ?? 0);
  const left = Math.max(0, (budget?.limitUsd ?? 0) - (budget?.spentUsd ?? 0));

  /** Where text will go, and the most that it can cost. */
  const terms = (runs: number) =>
    [
      isAgent
        ? t.ask.agent(provider.model ?? "", provider.provider ?? "")
        : t.ask[mode === "local" ? mode : "extractive"],
      isAgent && provider.decider && t.ask.decider(provider.decider),
      fields("web") && t.ask.webNote,
      isAgent || fields("web") ? t.ask.atMost(dollars(Math.min(each * runs, left))) : t.ask.free,
    ]
      .filter(Boolean)
      .join(" ");

  async function settings(): Promise<Omit<ResearchRequest, "question">> {
    const collection = fields("collection");
    return {
      mode,
      budgetUsd: optionalNumber(fields("budget")),
      strategy: isAgent ? STRATEGIES.find((one) => one === fields("strategy")) : undefined,
      web: fields("web") ? true : undefined,
      ...(collection && (await api.collection(collection))),
    };
  }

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
        <details>
          <summary>{t.ask.options}</summary>
          <div class="fields">
            <Field label={t.ask.collection}>
              <input
                name="collection"
                list="collections"
                pattern={NAME_PATTERN}
                placeholder={t.ask.wholeLibrary}
              />
              <datalist id="collections">
                {collections.map((name) => (
                  <option key={name} value={name} />
                ))}
              </datalist>
            </Field>
            <Field label={t.ask.budget}>
              <input
                name="budget"
                type="number"
                min={0}
                step="any"
                placeholder={String(budget?.runLimitUsd ?? "")}
              />
            </Field>
            {provider && (
              <Field label={t.heading.mode}>
                <select name="mode">
                  <Options of={Object.fromEntries(modes.map((one) => [one, t.mode[one]]))} />
                </select>
              </Field>
            )}
            {isAgent && (
              <Field label={t.ask.strategy}>
                <select name="strategy">
                  <Options of={t.ask.strategies} />
                </select>
              </Field>
            )}
            <label class="check">
              <input type="checkbox" name="web" />
              {t.ask.web}
            </label>
          </div>
        </details>
      </form>
      {provider && <p class="soft small">{terms(1)}</p>}
      <Failure error={stack.error} retry={stack.reload} />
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
          <p class="soft small">{terms(checklist.rows.length)}</p>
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
