import { useRef, useState } from "preact/hooks";
import type { Result } from "#contracts";
import { TEXT_LIMITS } from "../../../contracts/src/limits.ts";
import { allDocuments, api } from "../api.ts";
import { useAction, useLoad } from "../hooks.ts";
import { Failure, Field, PageHead } from "../parts/basics.tsx";
import { submitted, type Fields } from "../parts/forms.tsx";
import { NoDocuments } from "../parts/jobs.tsx";
import { go, linkTo } from "../router.ts";
import { CheckedText } from "../run/checked-text.tsx";
import { isSample, sampleFile } from "../samples.ts";
import { dollars, t } from "../words/index.ts";

const LISTED_DOCUMENTS = 50;

export function CheckPage({ show }: { show: string | null }) {
  const [checked, setChecked] = useState<{ text: string; result: Result } | undefined>(undefined);
  function edit() {
    setChecked(undefined);
    go("check");
  }
  return (
    <>
      <PageHead title={t.check.title} lead={t.check.lead}>
        {checked && (
          <>
            <a href={linkTo(`runs/${checked.result.id}`)}>{t.check.seeRun}</a>
            <button onClick={edit}>{t.check.edit}</button>
          </>
        )}
      </PageHead>
      {checked && <CheckedText {...checked} show={show} />}
      {/* Hidden and not removed, so that it still has what was typed. */}
      <div hidden={checked !== undefined}>
        <CheckForm onChecked={(text, result) => setChecked({ text, result })} />
      </div>
    </>
  );
}

function CheckForm({ onChecked }: { onChecked: (text: string, result: Result) => void }) {
  const stack = useLoad(() => Promise.all([api.checkMode(), api.budget()]), []);
  const [usual, budget] = stack.value ?? [];
  const { busy, error, run } = useAction();
  const [chosen, setChosen] = useState<readonly string[]>([]);
  const library = useLoad(allDocuments, []);
  const readable = library.value?.filter(({ status }) => status !== "unread") ?? [];
  const samples = readable.filter(isSample).slice(0, TEXT_LIMITS.documents);
  const editor = useRef<HTMLTextAreaElement>(null);
  const [isPrivate, setPrivate] = useState(false);
  const judge = usual?.mode === "agent" ? usual.judge : undefined;
  const most = budget ? Math.min(budget.runLimitUsd, budget.limitUsd - budget.spentUsd) : 0;
  const terms =
    judge && !isPrivate
      ? [t.check.judged(judge.model, judge.provider), t.ask.atMost(dollars(Math.max(0, most)))]
      : [t.ask.extractive, t.ask.free];

  async function takeSample() {
    const text = await (await sampleFile("text")).text();
    if (editor.current) editor.current.value = text;
    setChosen(samples.map(({ source }) => source));
  }

  async function check(fields: Fields) {
    const [text, pasted] = [fields("text"), fields("source")];
    const source = [
      ...(pasted ? [{ text: pasted, source: t.check.pastedName }] : []),
      ...chosen.map((name) => ({ source: name })),
    ];
    if (source.length === 0) throw new Error(t.check.noSource);
    const result = await api.checkTexts({
      texts: [{ id: "text", text, source, question: fields("question") || undefined }],
      mode: judge && !isPrivate ? "agent" : "extractive",
      fast: fields("fast") ? true : undefined,
    });
    onChecked(text, result);
  }

  return (
    <form class="stack" onSubmit={submitted((fields) => run(() => check(fields)))}>
      <div class="split even">
        <div class="stack">
          <Field label={t.check.text}>
            <textarea
              ref={editor}
              name="text"
              rows={14}
              required
              placeholder={t.check.placeholder}
            />
          </Field>
          <Field label={t.check.question}>
            <input name="question" autocomplete="off" />
          </Field>
        </div>
        <div class="stack" role="group" aria-label={t.check.sources}>
          <Field label={t.check.pasted}>
            <textarea name="source" rows={7} />
          </Field>
          <Documents
            all={readable.map(({ source }) => source)}
            chosen={chosen}
            onChange={setChosen}
          />
          {library.value?.length === 0 && (
            <NoDocuments note={t.check.noDocuments} onAdded={library.reload} />
          )}
          <Failure error={library.error} retry={library.reload} />
        </div>
      </div>
      <div class="row">
        <label class="check">
          <input type="checkbox" name="fast" />
          {t.check.fast}
        </label>
        {judge && (
          <label class="check">
            <input type="checkbox" onChange={() => setPrivate(!isPrivate)} />
            {t.check.private}
          </label>
        )}
        <span class="grow" />
        {samples.length > 0 && (
          <button type="button" class="quiet" onClick={() => run(takeSample)}>
            {t.samples.check}
          </button>
        )}
        <button class="primary" disabled={busy || !usual}>
          {busy ? t.check.working : t.check.submit}
        </button>
      </div>
      {usual && <p class="soft small">{terms.join(" ")}</p>}
      <Failure error={stack.error} retry={stack.reload} />
      <Failure error={error} />
    </form>
  );
}

function Documents(props: {
  all: readonly string[];
  chosen: readonly string[];
  onChange: (names: string[]) => void;
}) {
  const { all, chosen, onChange } = props;
  const [filter, setFilter] = useState("");
  if (all.length === 0) return null;
  const matching = all.filter((name) => name.toLowerCase().includes(filter.toLowerCase()));
  const shown = [...new Set([...matching.slice(0, LISTED_DOCUMENTS), ...chosen])];
  const toggle = (name: string) =>
    onChange(chosen.includes(name) ? chosen.filter((one) => one !== name) : [...chosen, name]);
  return (
    <>
      <Field label={t.check.library(TEXT_LIMITS.documents)}>
        <input
          type="search"
          placeholder={t.documents.filter}
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
      </Field>
      <ul class="list compact choices">
        {shown.map((name) => (
          <li key={name}>
            <label class="check">
              <input
                type="checkbox"
                checked={chosen.includes(name)}
                disabled={!chosen.includes(name) && chosen.length >= TEXT_LIMITS.documents}
                onChange={() => toggle(name)}
              />
              {name}
            </label>
          </li>
        ))}
      </ul>
    </>
  );
}
