import pLimit from "p-limit";
import { collectionsOf } from "#exports";
import { api, isOver } from "../api.ts";
import { Desk } from "../checklist/desk.tsx";
import { groupOf, type Checklist } from "../checklist/rows.ts";
import { useChecklist } from "../checklist/use-checklist.ts";
import { Await, Empty, Icon, Notice, PageHead, Progress } from "../parts/basics.tsx";
import { Export, save } from "../parts/export.tsx";
import { Decision } from "../parts/forms.tsx";
import { linkTo } from "../router.ts";
import { useMe, useRole } from "../session.ts";
import { dollars, moment, t } from "../words/index.ts";

const COPIES = ["draft", "clean"] as const;

export function ChecklistPage({ batch, query }: { batch: string; query: URLSearchParams }) {
  const loaded = useChecklist(batch);
  return (
    <Await of={loaded}>
      {(checklist) =>
        checklist.rows.length === 0 ? (
          <Empty title={t.checklist.missing}>
            <a href={linkTo("runs")}>{t.run.seeAll}</a>
          </Empty>
        ) : (
          <>
            <Head id={batch} {...checklist} />
            <Desk
              batch={batch}
              rows={checklist.rows}
              query={query}
              reload={loaded.reload}
              amend={loaded.amend}
            />
          </>
        )
      }
    </Await>
  );
}

function Head({ id, batch, runs, rows }: Checklist & { id: string }) {
  const me = useMe();
  const mayCancel = useRole(runs.every(({ user }) => user === me.user) ? "asker" : "reviewer");
  const finished = rows.flatMap(({ result, document }) => (result ? { ...result, document } : []));
  const spent = runs.reduce((sum, { cost }) => sum + cost.usd, 0);
  const flagged = rows.filter((row) => groupOf(row) === "flagged").length;
  const undecided = finished.filter(({ short, findings }) => !short && findings.length > 0).length;
  const stop = () =>
    pLimit(4).map(
      runs.filter(({ status }) => !isOver(status)),
      (run) => api.cancel(run.id),
    );
  const [first] = runs;
  const workbook = finished.length === rows.length && batch?.workbook;

  async function download(name: string, copy: string) {
    save(
      await api.workbook(id, copy === "clean"),
      copy === "clean" ? name : `${t.checklist.draftPrefix}-${name}`,
    );
  }

  return (
    <PageHead
      title={batch?.question ?? first?.label ?? t.heading.checklist}
      lead={[
        t.checklist.questions(rows.length),
        first && moment(first.acceptedAt),
        collectionsOf(finished),
        dollars(spent),
      ]
        .filter(Boolean)
        .join(" · ")}
    >
      {finished.length < rows.length && (
        <>
          <Progress label={t.checklist.finished} done={finished.length} total={rows.length} />
          {mayCancel && (
            <Decision
              danger
              label={t.run.stop}
              title={t.checklist.stopTitle}
              confirm={t.run.stop}
              onConfirm={stop}
            >
              <p>{t.run.stopNote}</p>
            </Decision>
          )}
        </>
      )}
      {workbook && (
        <Decision
          label={
            <>
              <Icon name="file" />
              {t.checklist.filled}
            </>
          }
          title={workbook.source}
          confirm={t.export.download}
          onConfirm={(fields) => download(workbook.source, fields("copy"))}
        >
          {COPIES.map((copy) => (
            <label class="choice" key={copy}>
              <input type="radio" name="copy" value={copy} defaultChecked={copy === "draft"} />
              <b>{t.checklist[copy].name}</b>
              <span class="soft">{t.checklist[copy].use}</span>
            </label>
          ))}
          {undecided > 0 && <Notice tone="warn">{t.checklist.undecided(undecided)}</Notice>}
          {flagged > 0 && <Notice tone="warn">{t.checklist.stillFlagged(flagged)}</Notice>}
        </Decision>
      )}
      {finished.length > 0 && (
        <Export results={finished} name={id} unfinished={rows.length - finished.length} />
      )}
    </PageHead>
  );
}
