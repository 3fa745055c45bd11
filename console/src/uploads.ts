import pLimit from "p-limit";
import type { AddedFile } from "#contracts";
import { formatOf, unknownFormat } from "../../contracts/src/formats.ts";
import { LIMITS } from "../../contracts/src/limits.ts";
import { api } from "./api.ts";
import { newId } from "./attempts.ts";
import { messageOf } from "./http.ts";
import { withoutIgnored, type Picked } from "./picked-files.ts";
import { Store } from "./store.ts";
import { t } from "./words/index.ts";

export const FILE_MIB = LIMITS.fileBytes / 2 ** 20;

/** Where files go, and what becomes of one that may be a new version of a document. */
interface Placing {
  /** Shared by files that were picked together, which are not versions of one another. */
  readonly id: string;
  readonly collection?: string | undefined;
  readonly replaces?: string | undefined;
  readonly unlessAmbiguous?: boolean | undefined;
}

/** A file that is not added until a person says whether it replaces a document. */
export interface Doubt {
  readonly picked: Picked;
  readonly placing: Placing;
  readonly candidates: NonNullable<AddedFile["candidates"]>;
}

interface Uploads {
  /** Without the files in doubt. */
  readonly total: number;
  readonly skipped: number;
  readonly reports: readonly AddedFile[];
  readonly doubts: readonly Doubt[];
}

const NONE: Uploads = { total: 0, skipped: 0, reports: [], doubts: [] };

/** The latest upload, which goes on while its owner looks at other pages. */
export const uploads = new Store(NONE);
export const forgetUploads = () => uploads.set(NONE);

export const isUploading = ({ total, reports }: Uploads) => reports.length < total;

addEventListener("beforeunload", (event) => {
  if (isUploading(uploads.value) || uploads.value.doubts.length > 0) event.preventDefault();
});

/** Large files go apart from the others, which then never wait for a long scan. */
const lanes = { small: pLimit(3), large: pLimit(1) };

export async function upload(picked: readonly Picked[], collection: string | undefined) {
  const files = await withoutIgnored(picked);
  const placing = { id: newId(), collection, unlessAmbiguous: true };
  begin(files.length, picked.length - files.length);
  await Promise.all(files.map((one) => send(one, placing)));
}

export function replaceDocument(origin: string, file: File): Promise<void> {
  begin(1);
  return send({ file, path: file.name }, { id: newId(), replaces: origin });
}

/** Adds files that were in doubt: in place of a document, or else beside it. */
export function settle(settled: readonly Doubt[], replaces?: string): void {
  const doubts = uploads.value.doubts.filter((doubt) => !settled.includes(doubt));
  uploads.set({ ...uploads.value, doubts, total: uploads.value.total + settled.length });
  for (const { picked, placing } of settled)
    void send(picked, { ...placing, replaces, unlessAmbiguous: false });
}

function begin(files: number, skipped = 0): void {
  const { value } = uploads;
  const soFar = isUploading(value) ? value : { ...NONE, doubts: value.doubts };
  uploads.set({ ...soFar, total: soFar.total + files, skipped: soFar.skipped + skipped });
}

async function send(picked: Picked, placing: Placing): Promise<void> {
  const lane = picked.file.size > LIMITS.chunkBytes ? lanes.large : lanes.small;
  const report = await lane(() => reportOn(picked, placing));
  const { change, candidates } = report;
  const { total, reports, doubts } = uploads.value;
  const outcome =
    candidates && !change
      ? { total: total - 1, doubts: [...doubts, { picked, placing, candidates }] }
      : { reports: [...reports, report] };
  uploads.set({ ...uploads.value, ...outcome });
}

async function reportOn(
  { file, path }: Picked,
  { replaces, ...options }: Placing,
): Promise<AddedFile> {
  const labels = { name: path.slice(path.indexOf("/") + 1), origin: path, replaces };
  const tooBig = file.size > LIMITS.fileBytes ? t.documents.tooBig(FILE_MIB) : undefined;
  const unread = formatOf(path) ? tooBig : unknownFormat(path);
  try {
    // The library still lists a file that is not sent, so that results can name it as a gap.
    const { files } = await (unread
      ? api.addDocuments({ files: [{ ...labels, unread }], ...options })
      : api.addFile(file, { ...labels, ...options }));
    return files[0] ?? { source: labels.name, status: "unread" };
  } catch (error) {
    return { source: labels.name, status: "unread", reason: messageOf(error) };
  }
}
