// Questions by documents, as one table: a line for each document, and a column for each question.
import type { ShownResult } from "./changed.ts";
import { oneLine, outlineOf, withoutMarkers } from "./outline.ts";
import { spelledValue } from "./short-answer.ts";
import type { Words } from "./words.ts";

const BRIEF_CHARS = 200;

interface Placed {
  readonly ref?: string | undefined;
  readonly question: string;
  readonly document?: string | undefined;
}

export interface Grid {
  readonly questions: readonly string[];
  /** A cell is the place of its row in the batch. */
  readonly lines: readonly { document: string; cells: (number | undefined)[] }[];
}

/** There is none unless each row has a document, and a cell to itself. */
export function gridOf(rows: readonly Placed[]): Grid | undefined {
  const columns = new Map<string, { title: string; places: Map<string, number> }>();
  const documents = new Set<string>();
  for (const [index, { ref, question, document }] of rows.entries()) {
    if (document === undefined) return undefined;
    const title = oneLine([ref, question].filter(Boolean).join(": "));
    // A question that is asked twice gets two columns.
    let key = title;
    while (columns.get(key)?.places.has(document)) key += "\n";
    const column = columns.get(key) ?? { title, places: new Map() };
    columns.set(key, column).get(key)?.places.set(document, index);
    documents.add(document);
  }
  const all = [...columns.values()];
  const lines = [...documents].map((document) => ({
    document: oneLine(document),
    cells: all.map(({ places }) => places.get(document)),
  }));
  return rows.length > 0 ? { questions: all.map(({ title }) => title), lines } : undefined;
}

/** An answer in a few words. */
export function briefOf({ short, findings, status }: ShownResult, words: Words): string {
  const { value, condition } = short ?? {};
  const spelled = value && spelledValue(value, words);
  const said = short
    ? spelled && spelled + (condition ? ` (${condition})` : "")
    : findings.map(({ claim }) => claim).join(" ");
  const isSilent =
    ["complete", "partial", "insufficient_evidence"].includes(status) && !short?.suggestion;
  const text = withoutMarkers(
    oneLine(said || (isSilent ? words.short.notStated : words.status[status])),
  );
  return text.length > BRIEF_CHARS ? `${text.slice(0, BRIEF_CHARS - 1).toWellFormed()}…` : text;
}

/** The same, with whatever its reader must know. */
export function cellTextOf(result: ShownResult | undefined, words: Words): string {
  if (!result) return "";
  const { short, conflicts, approval, changedSources } = result;
  const marks = [
    changedSources && words.brief.changed,
    !approval && (short?.review || conflicts) && words.brief.review,
    approval && approval.kind !== "accepted" && words.brief.theirs(oneLine(approval.by)),
  ].filter(Boolean);
  return briefOf(result, words) + marks.map((mark) => ` [${mark}]`).join("");
}

/** The grid for a spreadsheet, in which each answer has its evidence beside it. */
export function gridTableOf(grid: Grid, results: readonly ShownResult[], words: Words): string[][] {
  function cellsOf(place = -1) {
    const result = results[place];
    if (!result) return ["", ""];
    const { answer, references } = outlineOf(result, words);
    const cited = references.filter(({ number }) =>
      answer.some(({ markers }) => markers.includes(number)),
    );
    return [
      cellTextOf(result, words),
      cited.map(({ quote, place }) => `“${quote}” (${place})`).join("\n"),
    ];
  }
  return [
    [words.brief.document, ...grid.questions.flatMap((title) => [title, words.brief.evidence])],
    ...grid.lines.map(({ document, cells }) => [
      document,
      ...cells.flatMap((place) => cellsOf(place)),
    ]),
  ];
}
