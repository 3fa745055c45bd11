// A customer's workbook, CSV file or Word table: its questions, and the same file with answers in it.
import { extname } from "node:path";
import type { Result } from "#contracts";
import { CotejoError, invalid, messageOf, plural } from "#runtime";
import { languageOf } from "#search";
import { columnsFor, entryOf, write, type Entry } from "./filling.ts";
import { openCsv } from "./formats/csv.ts";
import { openDocx } from "./formats/docx.ts";
import { textOf } from "./formats/text.ts";
import { openXlsx } from "./formats/xlsx.ts";
import { hasAnswers, headerOf, layoutsOf, type Layout, type LayoutChoices } from "./layout.ts";
import { questionsOf, type PlacedQuestion } from "./questions.ts";
import { lettersOf, textAt, type TableFile } from "./table.ts";

const OFFICE: Partial<Record<string, (bytes: Buffer) => TableFile>> = {
  ".xlsx": openXlsx,
  ".xlsm": openXlsx,
  ".docx": openDocx,
};
const OTHER_PROGRAMS = /^\.(xls|xlsb|ods|numbers|doc|odt|rtf|pdf)$/;

export const isOfficeFile = (path: string) => {
  const kind = extname(path).toLowerCase();
  return kind in OFFICE || OTHER_PROGRAMS.test(kind);
};

function tablesIn(bytes: Buffer, path: string, choices: LayoutChoices): TableFile {
  const kind = extname(path).toLowerCase();
  if (OTHER_PROGRAMS.test(kind))
    throw invalid(
      `Questions cannot be read from ${kind} files. Save ${path} as XLSX, DOCX or CSV.`,
    );
  const open = OFFICE[kind];
  if (!open) {
    return openCsv(textOf(bytes, path, kind === ".csv"), path, (table, isLoneColumn) => {
      const width = headerOf(table, choices)?.cells.size ?? 0;
      return width > (isLoneColumn ? 0 : 1);
    });
  }
  try {
    return open(bytes);
  } catch (error) {
    if (error instanceof CotejoError) throw error;
    if (error instanceof RangeError)
      throw invalid(`${path} is too big for a checklist. Save the sheet of questions as CSV.`);
    const format = kind.slice(1).toUpperCase();
    throw invalid(`${path} is not a valid ${format} file, or has a password: ${messageOf(error)}`);
  }
}

function describe(layout: Layout, { questions, skipped }: ReturnType<typeof questionsOf>): string {
  const { table, header, question, answer, ticks, comment } = layout;
  const column = (at: number) => {
    const title = header && textAt(header, at);
    return `${lettersOf(at)}${title ? ` ("${title.replace(/\s+/g, " ")}")` : ""}`;
  };
  const otherwise = table.mayGrow ? "a new column" : "no column";
  const ticked = ticks && `ticks in ${lettersOf(ticks.yes)} and ${lettersOf(ticks.no)}`;
  const answered = questions.filter(({ typed }) => typed.answer).length;
  const left = [
    skipped.sections > 0 && plural(skipped.sections, "section row"),
    skipped.hidden > 0 && plural(skipped.hidden, "hidden row"),
    answered > 0 && `${answered} already answered`,
  ].filter(Boolean);
  return (
    `${table.name ? `${table.name}: ` : ""}${plural(questions.length, "question")} in column ${column(question)}, ` +
    `${ticked ?? `answers in ${answer === undefined ? otherwise : column(answer)}`}, ` +
    `comments in ${comment === undefined ? otherwise : column(comment)}.` +
    (left.length > 0 ? ` Left as they are: ${left.join(", ")}.` : "")
  );
}

export interface Questionnaire {
  readonly questions: readonly PlacedQuestion[];
  /** What was found on each sheet, for a person to confirm. */
  readonly found: readonly string[];
  /** Why it cannot be filled as it stands. */
  readonly doubt: string | undefined;
}

function open(bytes: Buffer, path: string, choices: LayoutChoices) {
  const file = tablesIn(bytes, path, choices);
  const layouts = layoutsOf(file.tables, choices, path);
  if (layouts.length === 0) {
    throw invalid(
      `${path} has no column headed "question" or "pregunta". Add that header, or give fill --question-column.`,
    );
  }
  const read = layouts.map((layout) => ({ layout, ...questionsOf(layout, path) }));
  const unused = file.tables.filter((table) => !layouts.some((layout) => layout.table === table));
  const found = [
    ...read.map((one) => describe(one.layout, one)),
    ...(unused.length > 0
      ? [`No questions in: ${unused.map(({ name }) => name).join(", ")}.`]
      : []),
  ];
  const [doubt] = layouts.flatMap((layout) => {
    const { name, mayGrow } = layout.table;
    const nowhere = `"${name}" in ${path} has no column for answers. Name one with --answer-column.`;
    return layout.doubt ?? (hasAnswers(layout) || mayGrow ? [] : nowhere);
  });
  return { file, layouts, questions: read.flatMap(({ questions }) => questions), found, doubt };
}

export const readQuestionnaire = (
  bytes: Buffer,
  path: string,
  choices: LayoutChoices = {},
): Questionnaire => open(bytes, path, choices);

export interface Filling extends LayoutChoices {
  /** The customer's copy: the answers and their evidence, without marks or remarks. */
  readonly clean?: boolean;
}

/** Each open row gets the first result that is left of those with its question and its ref. */
export function fillQuestionnaire(
  bytes: Buffer,
  path: string,
  results: readonly Result[],
  { clean = false, ...choices }: Filling = {},
): { bytes: Buffer; entries: Entry[] } {
  const { file, layouts, questions, doubt } = open(bytes, path, choices);
  if (doubt) throw invalid(doubt);
  const keyOf = ({ ref, question }: { ref?: string | undefined; question: string }) =>
    JSON.stringify([ref, question]);
  const unused = new Map<string, Result[]>();
  for (const result of results)
    unused.set(keyOf(result), [...(unused.get(keyOf(result)) ?? []), result]);
  const entries = layouts.flatMap((layout) => {
    const own = questions.filter((one) => one.layout === layout && !one.typed.answer);
    const language = languageOf(own.map(({ asked }) => asked.question).join(" "));
    const columns = own.length > 0 && columnsFor(layout, language, clean);
    return own.flatMap((question) => {
      const result = unused.get(keyOf(question.asked))?.shift();
      if (!result || !columns) return [];
      const entry = entryOf(question, result, language);
      write(question, entry, columns, clean);
      return [entry];
    });
  });
  return { bytes: file.save(), entries };
}
