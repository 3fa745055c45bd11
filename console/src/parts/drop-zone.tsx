import { useEffect, useRef, useState } from "preact/hooks";
import type { FileReport } from "#contracts";
import { useAction } from "../hooks.ts";
import { droppedIn, pickedIn, type Picked } from "../picked-files.ts";
import { useStore } from "../store.ts";
import { FILE_MIB, isUploading, upload, uploads } from "../uploads.ts";
import { t } from "../words/index.ts";
import { Badge, Failure, Icon, Message, Progress } from "./basics.tsx";
import { FilePicker } from "./forms.tsx";
import { Paged } from "./paged.tsx";

export const NAME_PATTERN = "[A-Za-z0-9_\\-]{1,64}";

const TONES = { read: "good", partial: "warn", unread: "bad" } as const;

export const FileStatus = ({ status }: Pick<FileReport, "status">) => (
  <Badge tone={TONES[status]}>{t.documents.status[status]}</Badge>
);

/** Takes files, and says what was read and what was not. */
export function DropZone({ onAdded }: { onAdded: () => void }) {
  const state = useStore(uploads);
  const { total, skipped, reports } = state;
  const uploading = isUploading(state);
  useEffect(() => (total > 0 && !uploading ? onAdded() : undefined), [reports, uploading]);

  const [over, setOver] = useState(false);
  const collection = useRef<HTMLInputElement>(null);
  const { error, run } = useAction();
  function add(picked: Picked[] | Promise<Picked[]>) {
    if (!collection.current?.reportValidity()) return;
    const name = collection.current.value || undefined;
    run(async () => upload(await picked, name));
  }

  const troubled = reports.filter(({ status }) => status !== "read");
  return (
    <div class="stack">
      <div
        class={`drop ${over ? "over" : ""}`}
        onDragOver={(event) => {
          event.preventDefault();
          setOver(true);
        }}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => {
          event.preventDefault();
          setOver(false);
          if (event.dataTransfer) add(droppedIn(event.dataTransfer));
        }}
      >
        <Icon name="upload" />
        <strong>{t.documents.drop}</strong>
        <p class="soft">{t.documents.formats(FILE_MIB)}</p>
        <div class="row">
          <FilePicker kind="files" onPick={(files) => add(pickedIn(files))}>
            {t.documents.chooseFiles}
          </FilePicker>
          <FilePicker kind="folder" onPick={(files) => add(pickedIn(files))}>
            {t.documents.chooseFolder}
          </FilePicker>
          <input
            ref={collection}
            pattern={NAME_PATTERN}
            title={t.documents.nameRule}
            placeholder={t.documents.intoCollection}
            aria-label={t.documents.intoCollection}
          />
        </div>
      </div>
      <Failure error={error} />
      {uploading && <Progress label={t.documents.reading} done={reports.length} total={total} />}
      {!uploading && total + skipped > 0 && (
        <p role="status">
          <b>{t.documents.outcome(total - troubled.length, total)}</b>{" "}
          {skipped > 0 && <span class="soft">{t.documents.skipped(skipped)}</span>}
        </p>
      )}
      {troubled.length > 0 && (
        <Paged items={troubled}>
          {(page) => (
            <ul class="list" aria-label={t.documents.troubled}>
              {page.map(({ source, status, reason }, index) => (
                <li key={index}>
                  <div class="grow">
                    <b>{source}</b>
                    <p class="soft">
                      <Message text={reason} />
                    </p>
                  </div>
                  <FileStatus status={status} />
                </li>
              ))}
            </ul>
          )}
        </Paged>
      )}
    </div>
  );
}
