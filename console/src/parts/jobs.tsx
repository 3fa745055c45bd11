import type { ListedDocument } from "#contracts";
import { pickedFrom, type Picked } from "../checklist/start.ts";
import { useAction } from "../hooks.ts";
import { linkTo } from "../router.ts";
import { addSampleDocuments, isSample, sampleFile } from "../samples.ts";
import { useRole } from "../session.ts";
import { t } from "../words/index.ts";
import { Failure, Section } from "./basics.tsx";

/** What an empty library says, with the offer of the samples. */
export function NoDocuments({ note, onAdded }: { note?: string; onAdded?: () => void }) {
  const { busy, error, run } = useAction();
  return (
    <>
      <p class="row">
        <span class="soft grow lead">{note ?? t.ask.noDocuments}</span>
        {useRole("asker") && (
          <button
            type="button"
            class={note ? "" : "primary"}
            disabled={busy}
            onClick={() => run(() => addSampleDocuments().then(onAdded))}
          >
            {busy ? t.working : t.samples.add}
          </button>
        )}
      </p>
      <Failure error={error} />
    </>
  );
}

interface Props {
  readonly files: readonly ListedDocument[] | undefined;
  readonly onChecklist: (picked: Picked) => void;
}

/** What a console with few runs is for. */
export function Jobs({ files, onChecklist }: Props) {
  const { busy, error, run } = useAction();
  const isEmpty = files?.length === 0;
  async function fillSample() {
    if (isEmpty) await addSampleDocuments();
    onChecklist(await pickedFrom(await sampleFile("questionnaire")));
  }
  const { fill, check, call } = t.jobs;
  const address = new URL("v1/runs", location.origin + location.pathname).href;
  const request = `AUTH="Authorization: Bearer $TOKEN"
RUNS=${address}
curl -H "$AUTH" $RUNS -d '{"id": "first",
  "question": "${t.samples.question}"}'
curl -H "$AUTH" $RUNS/first/events`;
  return (
    <Section title={t.jobs.title}>
      <ul class="list jobs">
        <li class="stack tight">
          <b>{fill.name}</b>
          <p class="soft">{fill.how}</p>
          {(isEmpty || files?.some(isSample)) && (
            <p class="row">
              <button disabled={busy} onClick={() => run(fillSample)}>
                {busy ? t.working : t.samples.fill}
              </button>
            </p>
          )}
          <Failure error={error} />
        </li>
        <li class="stack tight">
          <b>{check.name}</b>
          <p class="soft">{check.how}</p>
          <p class="row">
            <a class="button" href={linkTo("check")}>
              {t.check.title}
            </a>
          </p>
        </li>
        <li class="stack tight">
          <b>{call.name}</b>
          <p class="soft">{call.how}</p>
          <pre>
            cotejo tokens create --user NAME --role asker{"\n"}
            {request}
          </pre>
        </li>
      </ul>
    </Section>
  );
}
