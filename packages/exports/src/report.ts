// A report's own parts, with each sentence and cell marked by the quotes of its findings.
import type { Finding, Result, Statement as Said } from "#contracts";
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

export function reportPartsOf(result: Result, { prose, markersOf, words }: Citing) {
  const { findings, summary = [], sections = [], sources = [], gaps } = result;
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
  const missing = sections.flatMap((section) => section.missing);
  // The result's gaps repeat those of its sections.
  const others = gaps.filter(
    ({ reason }) => !missing.some(({ question }) => reason.startsWith(question.slice(0, 200))),
  );
  return {
    date: result.date?.slice(0, 10),
    summary: summary.map(line),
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
        sentences.length > 0 || table ? sentences.map(line) : [unmarked(words.nothingFound)],
    })),
    missing: [
      ...missing.map(({ question, reason }) => unmarked(reason, question)),
      ...others.map(({ source, reason }) => unmarked(reason, source)),
    ],
    sources: [...new Set(sources.map(({ source }) => prose(source)))],
  };
}
export type ReportParts = ReturnType<typeof reportPartsOf>;
