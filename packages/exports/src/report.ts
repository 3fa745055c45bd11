// A report's own parts, with each sentence and cell marked by the quotes of its findings.
import type { Finding, Result, Statement as Said } from "#contracts";
import type { ShownResult } from "./changed.ts";
import type { Words } from "./words.ts";

interface Line {
  readonly label?: string;
  readonly text: string;
  readonly markers: readonly number[];
}

interface Citing {
  readonly prose: (text: string) => string;
  readonly markersOf: (finding: Finding) => readonly number[];
  readonly words: Words;
}

/** What the requesters wrote or planned, from which a file's language is told. */
export const wordingOf = (results: readonly Result[]) =>
  results
    .flatMap(({ question, outline }) => [
      question,
      ...(outline?.sections ?? []).flatMap(({ questions, table }) => [
        ...questions,
        ...(table?.columns ?? []).map((column) => column.question),
      ]),
    ])
    .join(" ");

export function reportPartsOf(result: ShownResult, { prose, markersOf, words }: Citing) {
  const {
    findings,
    summary = [],
    sections = [],
    sources = [],
    gaps,
    rejected,
    changedSources,
  } = result;
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const unmarked = (text: string, label?: string): Line => ({
    ...(label && { label: prose(label.replace(/:$/, "")) }),
    text: prose(text),
    markers: [],
  });
  function line({ text, question, findings: ids }: Said): Line {
    const markers = ids.flatMap((id) => byId.get(id) ?? []).flatMap(markersOf);
    return { ...unmarked(text, question), markers: [...new Set(markers)].sort((a, b) => a - b) };
  }
  // In a report of one section, a sentence of the summary would stand twice on a page.
  const isSummarised = ({ text }: Said) =>
    sections.length === 1 && summary.some((one) => one.text === text);
  const missing = sections.flatMap((section) => section.missing);
  // The result's gaps repeat those of its sections.
  // A sentence that failed must not read as something that was asked.
  const failed = missing.filter(({ question }) => rejected.some(({ claim }) => claim === question));
  const others = gaps.filter(
    ({ reason }) => !missing.some(({ question }) => reason.startsWith(question.slice(0, 200))),
  );
  return {
    date: result.date?.slice(0, 10),
    changed: changedSources && prose(words.changedSince(changedSources.join(", "))),
    sections: sections.map(({ heading, table, layout, sentences }) => ({
      heading: prose(heading),
      table: table && {
        head: [table.corner, ...table.columns].map(prose),
        rows: table.rows.map(({ label, cells }) => [
          unmarked(label),
          ...cells.map((cell) => (cell ? line(cell) : unmarked("—"))),
        ]),
      },
      isList: layout === "list" && sentences.length > 0,
      sentences:
        sentences.length > 0 || table
          ? sentences.filter((one) => !isSummarised(one)).map(line)
          : [unmarked(words.nothingFound)],
    })),
    // After the sections, so that the quotes are numbered in their order.
    summary: summary.map(line),
    leftOut: failed.map(({ question, reason }) => ({
      ...unmarked(`“${question}”`),
      note: prose(words.reason(reason)),
    })),
    missing: [
      ...missing
        .filter((one) => !failed.includes(one))
        .map(({ question, reason }) => unmarked(words.reason(reason), question)),
      ...others.map(({ source, reason }) => unmarked(words.reason(reason), source)),
    ],
    sources: [...new Set(sources.map(({ source }) => source))].map((source) =>
      prose(changedSources?.includes(source) ? `${source} (${words.brief.changed})` : source),
    ),
  };
}
export type ReportParts = ReturnType<typeof reportPartsOf>;
