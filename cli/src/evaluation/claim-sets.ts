// The shapes in which labelled claims come, each read into the rows that `cotejo check` takes.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { CHECK_LIMITS, LIMITS } from "#contracts";
import { invalid, sha256 } from "#runtime";
import { overlap } from "#search";
import type { Row } from "../checking/row.ts";
import { CorpusRow, halfOf, Id, readRows, type HALVES } from "./data-set.ts";

const Label = z.enum(["supported", "contradicted", "unsupported"]);
const Claim = z.string("must be text").trim().min(1).max(LIMITS.claimChars);

export interface LabelledClaim extends Row {
  readonly id: string;
  readonly label: z.infer<typeof Label>;
  /** The path of the document to check it against. It is read as `--docs` would read it. */
  readonly file?: string;
  /** Decides its half. The sentences of one answer are not split between the halves. */
  readonly group?: string;
  /** For a sentence of an answer: the claims of `check --texts` that overlap it, which decide it. */
  readonly parts?: () => Row[];
}

const ClaimRow = z
  .object({
    id: Id,
    claim: Claim,
    source: z.string("must be the text of the source").optional(),
    file: z.string("must name a file of the folder").optional(),
    label: Label,
  })
  .refine(({ source, file }) => (source ?? file) !== undefined, "needs a source or a file");

async function claims(folder: string): Promise<LabelledClaim[]> {
  const corpus = existsSync(join(folder, "corpus")) ? join(folder, "corpus") : folder;
  const rows = await readRows(ClaimRow, join(folder, "claims.jsonl"));
  return rows.map(({ source: text, file = "", ...row }) =>
    text === undefined
      ? { ...row, evidence: [], file: join(corpus, file) }
      : { ...row, evidence: [{ text }] },
  );
}

const AnswerRow = z.object({
  id: Id,
  question: z.string().nullish(),
  source: z.string("must be the text of the source"),
  text: z.string("must be text"),
  sentences: z.array(z.object({ start: z.int().min(0), end: z.int(), label: Label })),
});

async function answers(folder: string): Promise<LabelledClaim[]> {
  const rows = await readRows(AnswerRow, join(folder, "answers.jsonl"));
  // The Markdown parser would slow the start of every other command.
  const { claimsOfText } = await import("#claims");
  return rows.flatMap(({ id: group, question, source, text, sentences }) => {
    let claims: ReturnType<typeof claimsOfText> | undefined;
    const split = () =>
      (claims ??= claimsOfText({ id: group, text, source, question: question ?? undefined }));
    const points = Array.from(text);
    return sentences.map(({ start, end, label }, at) => ({
      id: `${group}/${at + 1}`,
      group,
      label,
      claim: points.slice(start, end).join(""),
      before: points.slice(Math.max(0, start - CHECK_LIMITS.contextChars), start).join(""),
      question: question ?? undefined,
      evidence: [{ text: source }],
      parts: () => split().filter((claim) => overlap(claim, { start, end })),
    }));
  });
}

const StatementRow = z.object({ id: Id, document: Id, statement: Claim, label: Label });

async function statements(folder: string): Promise<LabelledClaim[]> {
  const corpus = await readRows(CorpusRow, join(folder, "corpus.jsonl"));
  const texts = new Map(corpus.map(({ id, text }) => [id, text]));
  const rows = await readRows(StatementRow, join(folder, "labels.jsonl"));
  return rows.map(({ id, document, statement: claim, label }) => {
    const text = texts.get(document);
    if (text === undefined)
      throw invalid(`Row ${id} names ${document}, which is not in corpus.jsonl.`);
    return { id, group: document, claim, label, evidence: [{ text }] };
  });
}

const READERS = { "claims.jsonl": claims, "answers.jsonl": answers, "labels.jsonl": statements };

export interface Sampling {
  readonly half?: (typeof HALVES)[number] | undefined;
  readonly sample?: number | undefined;
  /** Half of the sample is supported, as far as there are enough of each. */
  readonly balanced?: boolean | undefined;
}

/** A sample is the rows whose ids have the lowest hashes, so a larger one contains a smaller. */
export async function readClaimSet(
  folder: string,
  { half, sample = Infinity, balanced }: Sampling,
) {
  const [, read] = Object.entries(READERS).find(([name]) => existsSync(join(folder, name))) ?? [];
  if (!read) throw invalid(`${folder} has none of ${Object.keys(READERS).join(", ")}.`);
  const rows = (await read(folder)).filter(
    ({ id, group }) => !half || halfOf({ id: group ?? id }) === half,
  );
  if (rows.length === 0) throw invalid(`No claim of ${folder} is in the ${half} half.`);
  const shuffled = rows
    .map((row) => ({ row, key: sha256(`sample ${row.id}`) }))
    .sort((a, b) => a.key.localeCompare(b.key))
    .map(({ row }) => row);
  const classes = balanced
    ? [true, false].map((is) => shuffled.filter(({ label }) => (label === "supported") === is))
    : [shuffled];
  const size = Math.ceil(Math.min(sample, rows.length) / classes.length);
  const chosen = new Set(classes.flatMap((members) => members.slice(0, size)));
  return rows.filter((row) => chosen.has(row));
}
