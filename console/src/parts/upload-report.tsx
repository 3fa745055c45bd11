import { useEffect } from "preact/hooks";
import type { FileReport } from "#contracts";
import { collectionTitlesOf } from "#wording";
import { api } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { useStore } from "../store.ts";
import { isUploading, settle, uploads, type Doubt } from "../uploads.ts";
import { t } from "../words/index.ts";
import { Badge, Message, Progress } from "./basics.tsx";
import { Paged } from "./paged.tsx";

const POLL_MS = 700;
const TONES = { read: "good", partial: "warn", unread: "bad" } as const;

export const FileStatus = ({ status }: Pick<FileReport, "status">) => (
  <Badge tone={TONES[status]}>{t.documents.status[status]}</Badge>
);

/** How the latest upload is going, what it needs to be told, and what it did. */
export function UploadReport() {
  const state = useStore(uploads);
  const { total, skipped, reports, doubts } = state;
  const uploading = isUploading(state);
  const inFull = reports.filter(({ status }) => status === "read").length;
  const counts = (["added", "replaced", "unchanged"] as const).flatMap((change) => {
    const count = reports.filter((report) => report.change === change).length;
    return count > 0 ? [t.documents.changes[change](count)] : [];
  });
  const notable = reports.filter(
    ({ status, change }) => status !== "read" || change === "replaced",
  );
  return (
    <>
      {uploading && <Progress label={t.documents.reading} done={reports.length} total={total} />}
      {uploading && <PagesRead />}
      {doubts.length > 0 && <Doubts doubts={doubts} />}
      {!uploading && total + skipped > 0 && (
        <p role="status">
          <b>{t.documents.outcome(inFull, total)}</b>{" "}
          <span class="soft">
            {skipped > 0 && t.documents.skipped(skipped)} {counts.join(" ")}
          </span>
        </p>
      )}
      {notable.length > 0 && (
        <Paged items={notable}>
          {(page) => (
            <ul class="list" aria-label={t.documents.notable}>
              {page.map(({ source, status, reason, change, alsoIn }, index) => (
                <li key={index}>
                  <div class="grow">
                    <b>{source}</b>
                    <p class="soft">
                      <Message text={reason} />{" "}
                      {alsoIn && t.documents.alsoIn(collectionTitlesOf(alsoIn))}{" "}
                      {!change && t.documents.notAdded}
                    </p>
                  </div>
                  {change === "replaced" && <Badge tone="plain">{t.documents.replaced}</Badge>}
                  <FileStatus status={status} />
                </li>
              ))}
            </ul>
          )}
        </Paged>
      )}
    </>
  );
}

function PagesRead() {
  const { value, reload } = useLoad(api.readingQueue, []);
  useEffect(() => {
    const timer = setInterval(reload, POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <>
      {value?.files.map(({ source, page = 0, pages }, index) =>
        pages ? (
          <Progress key={index} label={t.documents.pagesOf(source)} done={page} total={pages} />
        ) : null,
      )}
    </>
  );
}

function Doubts({ doubts }: { doubts: readonly Doubt[] }) {
  const row = (doubt: Doubt) => (
    <li key={doubt.placing.id + doubt.picked.path}>
      <div class="stack tight grow">
        <b>{t.documents.doubt(doubt.picked.path)}</b>
        <div class="row">
          {doubt.candidates.map(({ origin }) => (
            <button key={origin} onClick={() => settle([doubt], origin)}>
              {t.documents.replaceOne(origin)}
            </button>
          ))}
          <button onClick={() => settle([doubt])}>{t.documents.keepBoth}</button>
        </div>
      </div>
    </li>
  );
  return (
    <section class="stack tight doubts" aria-label={t.documents.doubts}>
      <div class="row">
        <p class="grow" role="status">
          {t.documents.doubtsNote(doubts.length)}
        </p>
        {doubts.length > 1 && <button onClick={() => settle(doubts)}>{t.documents.keepAll}</button>}
      </div>
      <Paged items={doubts}>{(page) => <ul class="list">{page.map(row)}</ul>}</Paged>
    </section>
  );
}
