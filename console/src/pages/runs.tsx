import { RUNS_PER_PAGE } from "../api.ts";
import { Await, Empty, PageHead } from "../parts/basics.tsx";
import { submitted } from "../parts/forms.tsx";
import { RunList, useRuns } from "../parts/run-list.tsx";
import { go, linkTo } from "../router.ts";
import { pathOfRun } from "../run/link.ts";
import { t } from "../words/index.ts";

/** For the page after each run, where the page before it starts. A reload forgets it. */
const earlierPages = new Map<string, string | undefined>();

export function RunsPage({ after }: { after: string | undefined }) {
  const loaded = useRuns({ after });
  return (
    <>
      <PageHead title={t.nav.runs} lead={t.runs.lead}>
        <form onSubmit={submitted((fields) => go(pathOfRun(fields("id"))))}>
          <input
            type="search"
            name="id"
            required
            placeholder={t.runs.byId}
            aria-label={t.runs.byId}
          />
        </form>
      </PageHead>
      <Await of={loaded}>
        {(runs) => {
          const last = runs[RUNS_PER_PAGE - 1]?.id;
          if (last) earlierPages.set(last, after);
          return (
            <div class="stack">
              {runs.length > 0 ? (
                <RunList runs={runs} />
              ) : (
                <Empty title={after ? t.runs.noMore : t.runs.none}>
                  <a href={linkTo("")}>{t.runs.askFirst}</a>
                </Empty>
              )}
              <nav class="row end" aria-label={t.source.pages}>
                {after && (
                  <a class="button" href={linkTo("runs", { after: earlierPages.get(after) })}>
                    {t.runs.newer}
                  </a>
                )}
                {last && (
                  <a class="button" href={linkTo("runs", { after: last })}>
                    {t.runs.older}
                  </a>
                )}
              </nav>
            </div>
          );
        }}
      </Await>
    </>
  );
}
