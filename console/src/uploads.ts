import pLimit from "p-limit";
import type { FileReport } from "#contracts";
import { formatOf, unknownFormat } from "../../contracts/src/formats.ts";
import { LIMITS } from "../../contracts/src/limits.ts";
import { api } from "./api.ts";
import { messageOf } from "./http.ts";
import { withoutIgnored, type Picked } from "./picked-files.ts";
import { Store } from "./store.ts";
import { t } from "./words/index.ts";

export const FILE_MIB = LIMITS.fileBytes / 2 ** 20;

interface Uploads {
  readonly total: number;
  readonly skipped: number;
  readonly reports: readonly FileReport[];
}

const NONE: Uploads = { total: 0, skipped: 0, reports: [] };

/** The latest upload, which goes on while its owner looks at other pages. */
export const uploads = new Store(NONE);
export const forgetUploads = () => uploads.set(NONE);

export const isUploading = ({ total, reports }: Uploads) => reports.length < total;

addEventListener("beforeunload", (event) => {
  if (isUploading(uploads.value)) event.preventDefault();
});

const limit = pLimit(3);

export async function upload(picked: readonly Picked[], collection: string | undefined) {
  const files = await withoutIgnored(picked);
  const { total, skipped, reports } = isUploading(uploads.value) ? uploads.value : NONE;
  uploads.set({
    total: total + files.length,
    skipped: skipped + picked.length - files.length,
    reports,
  });
  await limit.map(files, async (one) => {
    const report = await send(one, collection);
    uploads.set({ ...uploads.value, reports: [...uploads.value.reports, report] });
  });
}

async function send({ file, path }: Picked, collection: string | undefined): Promise<FileReport> {
  const names = { name: path.slice(path.indexOf("/") + 1), origin: path };
  const tooBig = file.size > LIMITS.fileBytes ? t.documents.tooBig(FILE_MIB) : undefined;
  const unread = formatOf(path) ? tooBig : unknownFormat(path);
  try {
    // The library still lists a file that is not sent, so that results can name it as a gap.
    const { files } = await (unread
      ? api.addDocuments({ files: [{ ...names, unread }], collection })
      : api.addFile(file, { ...names, collection }));
    return files[0] ?? { source: names.name, status: "unread" };
  } catch (error) {
    return { source: names.name, status: "unread", reason: messageOf(error) };
  }
}
