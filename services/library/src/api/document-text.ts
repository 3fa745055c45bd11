import type { BodyOf, GetOriginal, ReplyOf, ShowDocument } from "#contracts";
import { CotejoError, invalid } from "#runtime";
import { chunksIn } from "../files/originals.ts";
import type { Visibility } from "../files/visibility.ts";
import type { Library } from "./library.ts";

/** JSON may spend six bytes on one of these. */
const CHUNK_CODE_POINTS = 100_000;
const ROWS_PER_CHUNK = 100;

type Chunk = ReplyOf<typeof ShowDocument>;

const changedMeanwhile = () =>
  new CotejoError("conflict", "The document changed while it was shown. Ask again.");

export const badCursor = () => invalid("The cursor is not the `next` of an earlier reply.");

/** One chunk of a document's text. A JSON Lines file shows each row under its id and title. */
export async function textChunk(
  { catalogue, snapshots }: Library,
  visible: Visibility,
  { source, snapshot, set, cursor }: BodyOf<typeof ShowDocument>,
): Promise<Chunk> {
  const { tenant } = visible;
  // The cursor names the version, so that a file which changes meanwhile is not spliced.
  const [, version, row = "0", offset = "0"] = /^([\w:]+)\/(\d+)\/(\d+)$/.exec(cursor ?? "") ?? [];
  if (cursor !== undefined && !version) throw badCursor();

  let report: Omit<Chunk, "text">;
  let texts: { snapshot: string; label?: string }[];
  let current: string | undefined;
  if (snapshot) {
    await visible.checkSnapshot(snapshot);
    report = { source: source ?? snapshot, status: "read", snapshot };
    [texts, current] = [[{ snapshot }], snapshot];
  } else {
    if (!source) throw invalid("Give a source or a snapshot.");
    const { file, ...item } = await (await visible.listing(set ? [set] : undefined)).find(source);
    const { status, reason } = item.row ? { status: "read" as const, reason: undefined } : file;
    const only = item.row?.snapshot ?? file.snapshot;
    report = { source: item.source, status, reason, snapshot: only };
    current = only ?? file.reading;
    const rows = !only && file.reading && (await catalogue.reading(tenant, file.reading));
    texts = only ? [{ snapshot: only }] : rows ? rows.documents.map(labelled) : [];
  }
  if (version && version !== current) throw changedMeanwhile();

  let [index, from, room, text] = [Number(row), Number(offset), CHUNK_CODE_POINTS, ""];
  for (const { snapshot: id, label = "" } of texts.slice(index, index + ROWS_PER_CHUNK)) {
    const slice = await snapshots.slice(tenant, id, from, from + room);
    if (!slice) throw new CotejoError("not_found", `There is no snapshot ${id}.`);
    text += (from === 0 ? label : "") + slice.text;
    if (slice.length - from > room) return { ...report, text, next: at(index, from + room) };
    room -= slice.length - from + label.length;
    [index, from] = [index + 1, 0];
    if (room <= 0) break;
  }
  return { ...report, text, next: index < texts.length ? at(index, 0) : undefined };

  function at(nextRow: number, nextOffset: number) {
    return `${current}/${nextRow}/${nextOffset}`;
  }
}

function labelled(row: { rowId?: string | undefined; title: string; snapshot: string }, n: number) {
  const name = [row.rowId, row.title].filter(Boolean).join(": ");
  return { snapshot: row.snapshot, label: `${n > 0 ? "\n\n" : ""}${name && `${name}\n`}` };
}

/** One chunk of a file's bytes. */
export async function originalChunk(
  { catalogue, originals }: Library,
  visible: Visibility,
  { source, snapshot, set, cursor }: BodyOf<typeof GetOriginal>,
): Promise<ReplyOf<typeof GetOriginal>> {
  const { tenant } = visible;
  const [, version, at = "0"] = /^(\w+)\/(\d+)$/.exec(cursor ?? "") ?? [];
  if (cursor !== undefined && !version) throw badCursor();
  if (!source && !snapshot) throw invalid("Give a source or a snapshot.");
  const versionOf = async (text: string) =>
    visible.collections
      ? (await visible.versionsWith({ snapshot: text })).find(({ original }) => original)
      : catalogue.originalOf(tenant, text);
  const file = snapshot
    ? await versionOf(snapshot)
    : (await (await visible.listing(set ? [set] : undefined)).find(source ?? "")).file;
  if (!file?.original) {
    const what = file?.name ?? `snapshot ${snapshot}`;
    throw new CotejoError("not_found", `No original is kept for ${what}. Add the file again.`);
  }
  const { name, original: sha256 } = file;
  if (version && version !== sha256) throw changedMeanwhile();
  const index = Number(at);
  const chunk = await originals.chunk(tenant, sha256, index);
  if (!chunk) throw badCursor();
  const next = index + 1 < chunksIn(chunk.size) ? `${sha256}/${index + 1}` : undefined;
  return { name, sha256, bytes: chunk.size, base64: chunk.data.toString("base64"), next };
}
