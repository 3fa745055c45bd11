import { LIMITS, type Claim, type Passage, type TableRows } from "#contracts";
import { quoteToRead } from "#exports";
import { oneLine } from "#runtime";
import { fold, labelledRow, leadInsOf, rowAt, sentencesOf, type Range, type Row } from "#search";
import { evidenceAt } from "../sources/evidence.ts";

export const MAX_FINDINGS = 3;
/** A sentence that starts like this cannot be understood without the one before. */
const REFERS_BACK =
  /^(he|she|it|they|his|her|its|their|this|these|that|those|such|ella|ellos|ellas|su|sus|esto|este|esta|estos|estas|eso|ese|esa|dich[oa]s?)\b/;

/** "4.2 Late payment." or "**Late payment.**", which say nothing without the sentence after them. */
const RUN_IN_TITLE = /^(?:\*\*|\d[\d.]* |\(\w{1,3}\) )\p{Lu}\p{L}*(?: \p{L}+){0,3}\.\**$/u;

/** A list's number is no part of its sentence, but is what such a question asks for. */
const ASKS_FOR_CLAUSE =
  /\b(?:which|what|que|cual) (?:es (?:el|la) )?(?:clause|section|article|paragraph|item|rule|step|clausula|apartado|articulo|punto|norma|paso)\b/;
const ITEM_NUMBER = /(?<=(?:^|\n) *)\d{1,3}[.)][ \t]+$/;

/** One whole sentence of a passage, or two in a row. */
export interface Candidate extends Range {
  readonly passage: Passage;
  /** In a `linked` pair, the second sentence cannot be understood without the first. */
  readonly kind: "single" | "pair" | "linked";
}

export interface Scored extends Candidate {
  readonly score: number;
  /** What to quote in its place: the first of these that repeats nothing. */
  readonly wider?: readonly Candidate[];
}

/** A row is read with its headers, which a file's own text may not repeat. */
export function textOf({ passage, ...range }: Range & { passage: Passage }): string {
  const table = passage.structure?.table;
  const row = rowAt(table, range);
  return table && row ? labelledRow(table, row) : passage.text.slice(range.start, range.end);
}

export function candidatesIn(passage: Passage): Candidate[] {
  const rows = passage.structure?.table?.rows;
  if (rows) return rows.map(({ start, end }) => ({ start, end, passage, kind: "single" }));
  const sentences = sentencesOf(passage.text);
  return sentences.flatMap((sentence, index): Candidate[] => {
    const alone = { ...sentence, passage, kind: "single" } as const;
    const next = sentences[index + 1];
    const between = next && passage.text.slice(sentence.end, next.start);
    const isTitle = between === " " && RUN_IN_TITLE.test(textOf(alone));
    const isQuestion = isTitle || textOf(alone).endsWith("?");
    // In a list of questions and answers, the question matches best and the answer follows it.
    if (!next || (!isQuestion && /\n\s*\n|\S/.test(between ?? "")))
      return isQuestion ? [] : [alone];
    if (next.end - sentence.start > LIMITS.quoteChars) return [alone];
    const linked = isQuestion || REFERS_BACK.test(fold(textOf({ ...next, passage })));
    const both = { ...alone, end: next.end, kind: linked ? "linked" : "pair" } as const;
    return isQuestion ? [both] : [both, alone];
  });
}

/** The best few that score at least `least` and do not repeat each other. */
export function claimsFrom(
  candidates: readonly Scored[],
  least: number,
  question: string,
): Claim[] {
  const chosen: Candidate[] = [];
  for (const candidate of candidates.toSorted((a, b) => b.score - a.score)) {
    if (chosen.length === MAX_FINDINGS || candidate.score < least) break;
    const fresh = [...(candidate.wider ?? []), candidate].find(
      (one) => !chosen.some((other) => repeats(one, other)),
    );
    if (fresh) chosen.push(fresh);
  }
  const wantsClause = ASKS_FOR_CLAUSE.test(fold(question));
  return chosen.map((one) => claimOf(one, wantsClause));
}

/** A list item comes with the lines that introduce it. */
export function claimOf(
  { passage, ...range }: Range & { passage: Passage },
  withNumber = false,
): Claim {
  const table = passage.structure?.table;
  const row = rowAt(table, range);
  if (table && row) return claimOfRow(passage, table, row);
  const before = withNumber ? passage.text.slice(0, range.start) : "";
  const start = range.start - (ITEM_NUMBER.exec(before)?.[0].length ?? 0);
  const evidence = [...leadInsOf(passage.text, range.start), { start, end: range.end }]
    .slice(-LIMITS.quotesPerFinding)
    .map((part) => evidenceAt(passage, passage.text, part));
  return { claim: oneLine(evidence.map(quoteToRead).join(" ")), evidence };
}

/** A whole row under its headers. Where it does not repeat them, their line is quoted too. */
export function claimOfRow(passage: Passage, table: TableRows, row: Row): Claim {
  const { text } = passage;
  const claim = labelledRow(table, row);
  const needsHeader = claim !== text.slice(row.start, row.end) && table.rows[0]?.start !== 0;
  const ranges = needsHeader ? [row, { start: 0, end: text.indexOf("\n") }] : [row];
  return {
    claim: claim.length > LIMITS.claimChars ? oneLine(text.slice(row.start, row.end)) : claim,
    evidence: ranges.map((range) => evidenceAt(passage, text, range)),
  };
}

function repeats(a: Candidate, b: Candidate): boolean {
  if (a.passage === b.passage) return a.start < b.end && b.start < a.end;
  return a.passage.snapshot === b.passage.snapshot && textOf(a) === textOf(b);
}
