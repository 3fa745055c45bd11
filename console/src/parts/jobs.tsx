import { linkTo } from "../router.ts";
import { t } from "../words/index.ts";
import { Section } from "./basics.tsx";

/** What a console with no runs is for. */
export function Jobs() {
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
