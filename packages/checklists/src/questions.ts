// The rows of a table that ask something, among its titles, sections and repeated headers.
import { Choices, Row } from "#contracts";
import { invalid, parseInput } from "#runtime";
import { asksForValue, isNotApplicable, yesAndNoIn } from "./allowed-values.ts";
import { plain } from "./headers.ts";
import { hasAnswers, type Layout } from "./layout.ts";
import { filledCells, textAt, type TableRow } from "./table.ts";

const TITLE_WORDS = 8;
const PLACEHOLDER =
  /^(?:please )?(?:select|choose|seleccione|seleccionar|elija|click (?:or tap )?(?:here|to)|haga clic)(?: |$)|^$/;
const PROMPT =
  /^[[<(] ?(?:please )?(?:insert|enter|type|add|provide|describe|escriba|indique|introduzca)\b.*[\]>)]$/i;
/** A question, though its mark was left off. */
const OPENS_QUESTION = /^(?:is|are|do|does|did|has|have|can|will|was|were) \S+ \S/i;
/** The rows that close a form. */
const CLOSING =
  /^(?:(?:sub)?total(?: score| points| puntos)?|puntuacion(?: total)?|signature|signed|firma(?: y sello)?(?: del? .*)?)$/;

export interface PlacedQuestion {
  readonly layout: Layout;
  readonly row: number;
  readonly asked: Row;
  /** The values that its answer's cell allows. */
  readonly allowed: readonly string[] | undefined;
  /** What is already there. An answer that is a formula, or is merged with another's, is "=". */
  readonly typed: { readonly answer: string; readonly comment: string };
}

const isInCapitals = (text: string) => /\p{Lu}/u.test(text) && !/\p{Ll}/u.test(text);

/** As "2.1" is under "2". */
const isUnder = (ref: string, parent: string) =>
  parent !== "" &&
  ref.startsWith(parent) &&
  /^\W/.test(ref.slice(parent.length - Number(/\W$/.test(parent))));

/** A few words that ask nothing, and that are set apart by their look or their number. */
function isSectionTitle(layout: Layout, row: TableRow, next: TableRow | undefined): boolean {
  const { table, question, id, answer } = layout;
  const text = textAt(row, question);
  if (/[?¿]/.test(text) || asksForValue(text)) return false;
  if (OPENS_QUESTION.test(text) && !text.endsWith(":")) return false;
  if (CLOSING.test(plain(text)) && !textAt(row, id)) return true;
  const isMergedAcross =
    !row.cells.get(answer ?? -1)?.text && table.isCovered(row.number, question + 1);
  const nextIsPlain = next && !table.isCovered(next.number, question + 1);
  if (isMergedAcross && (nextIsPlain || table.isCovered(row.number, answer ?? -1))) return true;
  if (text.split(/\s+/).length > TITLE_WORDS || /[.]$/.test(text) || !next) return false;
  const [own, following] = [textAt(row, id), textAt(next, id)];
  const standsOut = row.cells.get(question)?.emphasised && !next.cells.get(question)?.emphasised;
  if (isUnder(following, own) || standsOut) return true;
  const isShouted = isInCapitals(text) && !isInCapitals(textAt(next, question));
  const isNamed = /^(?:section|seccion|part|parte|domain|dominio) \w/.test(plain(text));
  return hasAnswers(layout) && ((!own && following !== "") || isNamed || isShouted);
}

function typedIn({ table, answer, ticks, comment }: Layout, row: TableRow) {
  const contentAt = (column: number | undefined) => {
    if (column === undefined) return "";
    if (row.cells.get(column)?.formula || table.isCovered(row.number, column)) return "=";
    const text = textAt(row, column);
    return PLACEHOLDER.test(plain(text)) || PROMPT.test(text) ? "" : text;
  };
  const ticked = ticks && ((contentAt(ticks.yes) && "yes") || (contentAt(ticks.no) && "no"));
  return { answer: ticked ?? contentAt(answer), comment: contentAt(comment) };
}

/** A list of yes and no is often set on a whole column, whatever each row asks. */
function typeOf(question: string, allowed: readonly string[] | undefined) {
  if (!allowed) return {};
  if (yesAndNoIn(allowed)) return asksForValue(question) ? {} : { answerType: "yesno" };
  const { data: choices } = Choices.safeParse(allowed.filter((value) => !isNotApplicable(value)));
  return choices ? { answerType: "choice", choices } : {};
}

/** "Answer (Y/N)" gives a list too. */
function listedInHeader({ header, answer, ticks }: Layout): string[] | undefined {
  const text = ticks ? "yes/no" : header && textAt(header, answer);
  const values = /\p{L}+(?: ?[/,] ?(?:N\/A|\p{L}+))+/iu
    .exec(text ?? "")?.[0]
    .match(/N\/A|\p{L}+/giu);
  return values && yesAndNoIn(values) ? values : undefined;
}

export function questionsOf(layout: Layout, path: string) {
  const { table, header, question, id, answer } = layout;
  const body = table.rows
    .slice(header ? table.rows.indexOf(header) + 1 : 0)
    .filter((row) => filledCells(row).length > 0)
    // The header again, at the top of each printed page or section.
    .filter((row) => !header || plain(textAt(row, question)) !== plain(textAt(header, question)));
  const asking = body.filter((row) => textAt(row, question));
  const nextOf = new Map(asking.map((row, index) => [row, asking[index + 1]]));
  const ofHeader = listedInHeader(layout);
  const questions: PlacedQuestion[] = [];
  const skipped = { sections: 0, hidden: 0 };
  // "Does the plan cover:" is the start of each question that is numbered under it.
  let opening = { ref: "", text: "" };
  for (const row of body) {
    const where = table.name
      ? `row ${row.number} of "${table.name}" in ${path}`
      : `line ${row.number} of ${path}`;
    const [text, ref] = [textAt(row, question), textAt(row, id) || undefined];
    if (table.delimited && header && filledCells(row).some(([at]) => at >= header.cells.size))
      throw invalid(
        `There are more cells than headers on ${where}. Put a question with commas in quotes.`,
      );
    const start = isUnder(ref ?? "", opening.ref) && !OPENS_QUESTION.test(text) ? opening.text : "";
    if (ref && text.endsWith(":") && (OPENS_QUESTION.test(text) || text.startsWith("¿")))
      opening = { ref, text };
    // In a bare list, an id with no question is a mistake. A form has such rows to spare.
    const isMissing =
      !text && !hasAnswers(layout) && /^\S*\d$/.test(ref ?? "") && filledCells(row).length === 1;
    if (!isMissing && (!text || isSectionTitle(layout, row, nextOf.get(row)))) skipped.sections++;
    else if (row.hidden) skipped.hidden++;
    else {
      const allowed = table.choicesAt(row.number, answer ?? -1) ?? ofHeader;
      const whole = start ? `${start} ${text}` : text;
      const asked = parseInput(Row, { question: whole, ref, ...typeOf(whole, allowed) }, where);
      questions.push({ layout, row: row.number, asked, allowed, typed: typedIn(layout, row) });
    }
  }
  return { questions, skipped };
}
