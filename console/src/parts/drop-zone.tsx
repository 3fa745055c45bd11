import { useEffect, useState } from "preact/hooks";
import { collectionNameOf } from "#wording";
import { useAction } from "../hooks.ts";
import { droppedIn, pickedIn, type Picked } from "../picked-files.ts";
import { useStore } from "../store.ts";
import { FILE_MIB, isUploading, upload, uploads } from "../uploads.ts";
import { t } from "../words/index.ts";
import { Failure, Icon, Notice } from "./basics.tsx";
import { FilePicker } from "./forms.tsx";
import { UploadReport } from "./upload-report.tsx";

/** Takes files, and says what was read and what was not. */
export function DropZone({ onAdded }: { onAdded: () => void }) {
  const state = useStore(uploads);
  const { total, reports } = state;
  const uploading = isUploading(state);
  useEffect(() => (total > 0 && !uploading ? onAdded() : undefined), [reports, uploading]);

  const [over, setOver] = useState(false);
  const [collection, setCollection] = useState("");
  const name = collectionNameOf(collection);
  const isNamedWell = /^[\w-]{0,64}$/.test(name);
  const { error, run } = useAction();
  function add(picked: Picked[] | Promise<Picked[]>) {
    if (isNamedWell) run(async () => upload(await picked, name || undefined));
  }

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
          <FilePicker kind="files" disabled={!isNamedWell} onPick={(files) => add(pickedIn(files))}>
            {t.documents.chooseFiles}
          </FilePicker>
          <FilePicker
            kind="folder"
            disabled={!isNamedWell}
            onPick={(files) => add(pickedIn(files))}
          >
            {t.documents.chooseFolder}
          </FilePicker>
          <input
            value={collection}
            aria-invalid={!isNamedWell}
            onInput={({ currentTarget }) => setCollection(currentTarget.value)}
            placeholder={t.documents.intoCollection}
            aria-label={t.documents.intoCollection}
          />
        </div>
      </div>
      {!isNamedWell && (
        <Notice tone="bad">{`${t.heading.collection}: ${t.invalid.collection}.`}</Notice>
      )}
      <Failure error={error} />
      <UploadReport />
    </div>
  );
}
