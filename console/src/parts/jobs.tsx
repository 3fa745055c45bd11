import { pickedFrom, type Picked } from "../checklist/start.ts";
import { useAction } from "../hooks.ts";
import { linkTo } from "../router.ts";
import { addSampleDocuments, sampleFile } from "../samples.ts";
import { useRole } from "../session.ts";
import { t } from "../words/index.ts";
import { Failure, Section } from "./basics.tsx";

/** What an empty library says, with the offer of the samples. */
export function NoDocuments() {
  const { busy, error, run } = useAction();
  return (
    <>
      <p class="row">
        <span class="soft grow lead">{t.ask.noDocuments}</span>
        {useRole("asker") && (
          <button class="primary" disabled={busy} onClick={() => run(addSampleDocuments)}>
            {t.samples.add}
          </button>
        )}
      </p>
      <Failure error={error} />
    </>
  );
}

/** What a console with no runs is for. */
export function Jobs(props: { withSamples: boolean; onChecklist: (picked: Picked) => void }) {
  const { withSamples, onChecklist } = props;
  const { busy, error, run } = useAction();
  const fillSample = async () => onChecklist(await pickedFrom(await sampleFile("questionnaire")));
  const { fill, check, call } = t.jobs;
  const address = new URL("v1/runs", location.origin + location.pathname).href;
  const request = `curl ${address} \\
  -H "Authorization: Bearer $TOKEN" \\
  --json '${JSON.stringify({ question: t.ask.placeholder })}'`;
  return (
    <Section title={t.jobs.title}>
      <ul class="list jobs">
        <li class="stack tight">
          <b>{fill.name}</b>
          <p class="soft">{fill.how}</p>
          {withSamples && (
            <p class="row">
              <button disabled={busy} onClick={() => run(fillSample)}>
                {t.samples.fill}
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
