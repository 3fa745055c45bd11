import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ListedDocument } from "#contracts";
import { collectionTitleOf, collectionTitlesOf } from "#wording";
import { allDocuments, api } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { Await, Empty, Icon, Message, PageHead } from "../parts/basics.tsx";
import { DropZone } from "../parts/drop-zone.tsx";
import { Decision, FilePicker, Modal } from "../parts/forms.tsx";
import { NoDocuments } from "../parts/jobs.tsx";
import { Paged } from "../parts/paged.tsx";
import { FileStatus } from "../parts/upload-report.tsx";
import { SourceText } from "../run/source-text.tsx";
import { useRole } from "../session.ts";
import { replaceDocument } from "../uploads.ts";
import { number, t } from "../words/index.ts";

const folded = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export function DocumentsPage() {
  const mayChange = useRole("asker");
  const loaded = useLoad(allDocuments, []);
  const [openOrigin, setOpen] = useState<string | undefined>(undefined);
  // Looked up, so that a file opened just as it is replaced shows its new text.
  const open = loaded.value?.find(({ origin }) => origin === openOrigin);

  const row = (file: ListedDocument) => (
    <li key={file.origin}>
      <Icon name="file" />
      <div class="grow">
        {file.status === "unread" ? (
          <span title={file.origin}>{file.source}</span>
        ) : (
          <button class="link" title={file.origin} onClick={() => setOpen(file.origin)}>
            {file.source}
          </button>
        )}
        {file.collections.map((name) => (
          <span key={name} class="tag">
            {collectionTitleOf(name)}
            {mayChange && (
              <Decision
                look="icon"
                label={<Icon name="close" />}
                hint={t.documents.leave(collectionTitleOf(name))}
                title={t.documents.leaveTitle(file.source, collectionTitleOf(name))}
                confirm={t.documents.leaveConfirm}
                onConfirm={() => api.removeDocument(file.origin, name).then(loaded.refresh)}
              >
                <p>{t.documents.leaveNote}</p>
              </Decision>
            )}
          </span>
        ))}
        {file.reason && (
          <p class="soft small">
            <Message text={file.reason} />
          </p>
        )}
      </div>
      <FileStatus status={file.status} />
      {mayChange && (
        <FilePicker
          kind="file"
          look="quiet"
          onPick={([picked]) => picked && void replaceDocument(file.origin, picked)}
        >
          {t.documents.replace}
        </FilePicker>
      )}
      {mayChange && (
        <Decision
          danger
          look="quiet"
          label={t.documents.remove}
          title={t.documents.removeTitle(file.source)}
          confirm={t.documents.remove}
          onConfirm={() => api.removeDocument(file.origin).then(loaded.refresh)}
        >
          <p>{t.documents.removeNote}</p>
        </Decision>
      )}
    </li>
  );

  return (
    <>
      <PageHead title={t.nav.documents} lead={t.documents.lead} />
      {mayChange && <DropZone onAdded={loaded.reload} />}
      <Await of={loaded}>
        {(files) => (files.length === 0 ? <NoDocuments /> : <Library files={files} row={row} />)}
      </Await>
      {open && (
        <Modal wide title={open.source} onClose={() => setOpen(undefined)}>
          <button class="icon corner" aria-label={t.close} onClick={() => setOpen(undefined)}>
            <Icon name="close" />
          </button>
          <SourceText source={open.origin} snapshot={open.snapshot} />
        </Modal>
      )}
    </>
  );
}

/** The filters are its own state, so they go when the last file does. */
function Library(props: {
  files: readonly ListedDocument[];
  row: (file: ListedDocument) => ComponentChildren;
}) {
  const { files, row } = props;
  const [filter, setFilter] = useState("");
  const [onlyTroubled, setOnlyTroubled] = useState(false);
  const shown = files.filter(
    ({ source, collections, status }) =>
      !(onlyTroubled && status === "read") &&
      (!filter || folded(`${source} ${collectionTitlesOf(collections)}`).includes(filter)),
  );
  const troubled = files.filter(({ status }) => status !== "read").length;
  return (
    <section class="stack" aria-label={t.documents.library}>
      <div class="row">
        <h2 class="grow">{t.ask.library(files.length)}</h2>
        {(troubled > 0 || onlyTroubled) && (
          <button
            class="chip"
            aria-pressed={onlyTroubled}
            onClick={() => setOnlyTroubled(!onlyTroubled)}
          >
            {t.documents.troubled} <b>{number(troubled)}</b>
          </button>
        )}
        <input
          type="search"
          placeholder={t.documents.filter}
          aria-label={t.documents.filter}
          onInput={({ currentTarget }) => setFilter(folded(currentTarget.value.trim()))}
        />
      </div>
      {shown.length === 0 && <Empty title={t.noMatch}>{t.tryOtherWords}</Empty>}
      <Paged items={shown}>{(page) => <ul class="list">{page.map(row)}</ul>}</Paged>
    </section>
  );
}
