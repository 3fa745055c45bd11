// Where a table's questions are, and where their answers go.
import { invalid } from "#runtime";
import { plain, rankOf, type Purpose } from "./headers.ts";
import { columnOf, filledCells, lettersOf, textAt, type Table, type TableRow } from "./table.ts";

/** What a person can say to settle a layout. A column is named by its letter or its header. */
export interface LayoutChoices {
  readonly sheet?: readonly string[] | undefined;
  readonly headerRow?: number | undefined;
  readonly questionColumn?: string | undefined;
  readonly answerColumn?: string | undefined;
  readonly commentColumn?: string | undefined;
}

export interface Layout {
  readonly table: Table;
  /** None for a table that goes on from the one before it. */
  readonly header: TableRow | undefined;
  readonly question: number;
  readonly id?: number | undefined;
  readonly answer?: number | undefined;
  /** In place of an answer column, one to tick for each of yes and no. */
  readonly ticks?: { readonly yes: number; readonly no: number } | undefined;
  readonly comment?: number | undefined;
  /** Why it cannot be filled until a person chooses. Its questions can still be asked. */
  readonly doubt?: string | undefined;
}

const HEADER_WITHIN_ROWS = 100;
const GUIDE = /instruc|read ?me|leeme|guid|guia|legend|leyenda|gloss?ar|cover|portada/;

/** The columns whose headers best suggest a purpose. */
function best(row: TableRow, purpose: Purpose, taken: readonly unknown[] = []) {
  const ranked = filledCells(row)
    .filter(([column]) => !taken.includes(column))
    .map(([column, { text }]) => ({ column, rank: rankOf(text, purpose) }));
  const rank = Math.min(...ranked.map((one) => one.rank));
  const columns = ranked.filter((one) => one.rank === rank && rank < Infinity);
  return { rank, columns: columns.map(({ column }) => column) };
}

function chosen(row: TableRow | undefined, name: string | undefined): number | undefined {
  if (name === undefined) return undefined;
  const headed = row && filledCells(row).find(([, { text }]) => plain(text) === plain(name));
  return headed?.[0] ?? (/^[A-Z]{1,2}$/i.test(name) ? columnOf(name) : undefined);
}

/** How well a row would do as the header. A title may say "Questions" too, but has no more to it. */
function meritOf(row: TableRow): number {
  const { rank, columns } = best(row, "question");
  const has = (purpose: Purpose) => best(row, purpose, columns).columns.length > 0;
  const asks = filledCells(row).some(([, { text }]) => text.includes("?") && text.length > 40);
  if (columns.length === 0 || asks) return 0;
  if (has("answer") || has("yes") || has("comment")) return 3;
  if (has("id") && rank < 2) return 2;
  return rank === 0 ? Math.min(filledCells(row).length, 2) : 0;
}

export function headerOf(table: Table, choices: LayoutChoices = {}): TableRow | undefined {
  const { headerRow, questionColumn } = choices;
  if (headerRow !== undefined) return table.rows.find(({ number }) => number === headerRow);
  const rows = table.rows.filter((row) => filledCells(row).length > 0).slice(0, HEADER_WITHIN_ROWS);
  const named = (row: TableRow) =>
    filledCells(row).some(([, { text }]) => plain(text) === plain(questionColumn ?? "\0x"));
  const merits = rows.map((row) => (questionColumn && named(row) ? 4 : meritOf(row)));
  return rows.find((_, n) => merits[n] === Math.max(...merits, 1));
}

const listed = (row: TableRow, columns: readonly number[]) =>
  columns.map((column) => `${lettersOf(column)} ("${textAt(row, column)}")`).join(" and ");

/** Under any header, a column that mostly asks holds the questions, if another is for answers. */
function askingColumnOf(table: Table): LayoutChoices | undefined {
  const header = table.rows
    .slice(0, HEADER_WITHIN_ROWS)
    .find((row) => filledCells(row).length > 1 && best(row, "answer").rank < Infinity);
  if (!header) return undefined;
  const body = table.rows.slice(table.rows.indexOf(header) + 1);
  const [column] =
    filledCells(header).find(([at]) => {
      const texts = body.map((row) => textAt(row, at)).filter(Boolean);
      return texts.filter((text) => text.includes("?")).length >= Math.max(2, texts.length / 2);
    }) ?? [];
  if (column === undefined) return undefined;
  return { headerRow: header.number, questionColumn: lettersOf(column) };
}

function layoutOf(table: Table, choices: LayoutChoices, where: string): Layout | undefined {
  const header = headerOf(table, choices);
  const [question, answer, comment] = (["question", "answer", "comment"] as const).map(
    (purpose) => {
      const name = choices[`${purpose}Column`];
      const column = chosen(header, name);
      if (header && name !== undefined && column === undefined)
        throw invalid(`${where} has no column "${name}" in row ${header.number}.`);
      return column;
    },
  );
  if (!header)
    return question === undefined ? undefined : { table, header, question, answer, comment };

  const taken = [question, answer, comment];
  const found = (purpose: Purpose, given?: number) => {
    const columns = given === undefined ? best(header, purpose, taken).columns : [given];
    taken.push(...columns);
    return columns;
  };
  const [asked, ...others] = found("question", question);
  if (asked === undefined) return undefined;
  if (others.length > 0) {
    throw invalid(
      `${where} has ${others.length + 1} question columns: ${listed(header, [asked, ...others])}. ` +
        "Keep one, or name it with --question-column.",
    );
  }
  // "Yes" and "No" are beside the other headers, or under one that spans them.
  const below = table.rows[table.rows.indexOf(header) + 1];
  const [ticks] = [header, ...(below && !textAt(below, asked) ? [below] : [])].flatMap((row) => {
    const yes = best(row, "yes").columns[0];
    const no = best(row, "no").columns.find((column) => column > asked);
    return answer === undefined && yes !== undefined && no !== undefined ? [{ yes, no }] : [];
  });
  taken.push(ticks?.yes, ticks?.no);
  const answers = ticks ? [] : found("answer", answer);
  const comments = found("comment", comment);
  const [doubt] = Object.entries({ answer: answers, comment: comments })
    .filter(([, columns]) => columns.length > 1)
    .map(
      ([purpose, columns]) =>
        `${where} has ${columns.length} columns that could take the ${purpose}: ` +
        `${listed(header, columns)}. Name one with --${purpose}-column.`,
    );
  const [id] = found("id").filter(
    (column) => column < asked || rankOf(textAt(header, column), "id") === 0,
  );
  return {
    table,
    header,
    question: asked,
    id,
    answer: answers[0],
    ticks,
    comment: comments[0],
    doubt,
  };
}

const widthOf = ({ rows }: Table) => Math.max(0, ...rows.map(({ cells }) => cells.size));

export const hasAnswers = ({ answer, ticks }: Layout) =>
  answer !== undefined || ticks !== undefined;

/** An instruction sheet may have a legend with the word "Question" in it, but asks nothing. */
function isGuide({ table, question }: Layout): boolean {
  const asks = table.rows.some((row) => textAt(row, question).includes("?"));
  return GUIDE.test(plain(table.name)) || !asks;
}

export function layoutsOf(all: readonly Table[], choices: LayoutChoices, path: string): Layout[] {
  const tables = choices.sheet?.map((name) => {
    const table = all.find((one) => plain(one.name) === plain(name));
    if (table) return table;
    throw invalid(`${path} has no "${name}". It has ${all.map((t) => `"${t.name}"`).join(", ")}.`);
  });
  const layouts: Layout[] = [];
  for (const table of tables ?? all) {
    const where = table.name ? `"${table.name}" in ${path}` : path;
    const isChosen = (choices.headerRow ?? choices.questionColumn) !== undefined;
    const guess = isChosen || headerOf(table) ? undefined : askingColumnOf(table);
    const layout = layoutOf(table, { ...choices, ...guess }, where);
    const last = layouts.at(-1);
    // In Word, each section often has a table of its own, and only the first a header.
    const goesOn = last && !table.mayGrow && widthOf(table) === widthOf(last.table);
    if (layout) layouts.push(layout);
    else if (goesOn && !isGuide({ ...last, table }))
      layouts.push({ ...last, table, header: undefined });
  }
  const wanted = layouts.filter(
    (layout) => !isGuide(layout) || (hasAnswers(layout) && !GUIDE.test(plain(layout.table.name))),
  );
  return tables || wanted.length === 0 ? layouts : wanted;
}
