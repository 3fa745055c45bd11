import { useEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../hooks.ts";
import { droppedIn, pickedIn, type Picked } from "../picked-files.ts";
import { useStore } from "../store.ts";
import { FILE_MIB, isUploading, upload, uploads } from "../uploads.ts";
import { t } from "../words/index.ts";
import { Failure, Icon } from "./basics.tsx";
import { FilePicker } from "./forms.tsx";
import { UploadReport } from "./upload-report.tsx";

export const NAME_PATTERN = "[A-Za-z0-9_\\-]{1,64}";

/** Takes files, and says what was read and what was not. */
export function DropZone({ onAdded }: { onAdded: () => void }) {
  const state = useStore(uploads);
  const { total, reports } = state;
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
      <UploadReport />
    </div>
  );
}
