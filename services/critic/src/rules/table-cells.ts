// Compares a claim's figure with the cell that the rest of its words name.
import type { Cell } from "#contracts";
import { clip } from "#runtime";
import {
  cellAt,
  chooseCells,
  figuresIn,
  fold,
  overlap,
  sameValue,
  statementOfCell,
  unitsIn,
  type Row,
} from "#search";
import type { Decision, Source } from "../claim/case.ts";
import { rowRepeatedBy } from "../claim/cells.ts";
import type { Inquiry } from "../text/inquiry.ts";
import { coverage } from "../text/windows.ts";
import { withoutDays } from "./calendar.ts";
import { NEGATED, ownFigureOf, roundsTo } from "./numbers.ts";
import { amountsIn, directionOf } from "./ownership.ts";
import { agree, quantitiesIn, withOnes, type Quantity } from "./quantities.ts";
import { isConversion, wordsFor } from "./respelling.ts";
import { contradicted, matched, SHOWN_CHARS } from "./rules.ts";

/** The share of a claim's words that a cell's headers must account for, to decide it alone. */
const EXPLAINED = 0.6;
/** A sentence with this much of a claim, and its figure, may be what it rests on. */
const IN_PROSE = 0.5;
const SCORE = 0.95;

const SCALES: [RegExp, number][] = [
  [/billion|millardos|miles de millones|bn\b/, 1e9],
  [/million|millones|[$€£] ?m\b/, 1e6],
  [/thousand|miles|000|k\b/, 1e3],
];
const IS_CHANGE =
  /\b(?:change|increase|growth|variance|var|y\/y|yoy|q\/q|vs|variaci[oó]n|cambio)\b/i;
/** A reason, a rank or a second clause is more than a cell can say. */
const SAYS_MORE =
  /[;—]|, (?:and|but|an?|the|which|while|up|down|y|pero)\b|\b(?:because|due to|thanks to|driven|despite|than|record|\w{3,}(?<!r|inter|inv|qu|sugg|harv)est|only|expected|forecast|will|porque|debido|gracias)\b/i;

/** Passes a claim that says what its quoted row or cell does, and nothing more. */
export function byRow({ claim, sources }: Inquiry): Decision | undefined {
  const spans = sources.flatMap(({ parts, quote, index: source }) => {
    const row = parts && quote && rowRepeatedBy(claim, { parts }, quote);
    return row ? [{ source, ...row }] : [];
  });
  return spans[0] && matched("The source's table says this, under these headers.", spans);
}

function scaleOf({ caption = "", columnHeaders, rowHeaders }: Cell): number {
  const own = [...columnHeaders, ...rowHeaders].join(" ");
  const units = fold(unitsIn(own) ?? unitsIn(caption) ?? "");
  return SCALES.find(([words]) => words.test(units))?.[1] ?? 1;
}

/** A cell's one figure. Nothing for a range, a date or words. */
function figureOf({ value }: Cell): Quantity | undefined {
  const [figure, second] = quantitiesIn(value.replace(/\)(?= ?%)/, ""));
  return second ? undefined : figure;
}

function holds(cell: Cell | undefined, figure: Quantity, { rounded = false } = {}): boolean {
  const own = cell && figureOf(cell);
  if (!own) return false;
  if (own.unit && figure.unit && own.unit !== figure.unit) return isConversion(figure, own);
  const amounts = own.readings.flatMap((value) => [value, value * scaleOf(cell)]);
  const isRounded = rounded && (figure.bound === "near" || /\p{L}/u.test(figure.written));
  const isClose = (a: number, b: number) => roundsTo(a, b) && Math.abs(a - b) <= 0.05 * a;
  return amounts.some((a) =>
    figure.readings.some((b) => sameValue(a, b) || (isRounded && isClose(a, b))),
  );
}

/** Whether a claim has a name that its source nowhere has, and so may be about someone else. */
function namesAnother(words: string, { text, heading = "" }: Source): boolean {
  const [undated, source] = [withoutDays(words), fold(`${heading} ${text}`)];
  const names = words.match(/(?<=\s)\p{Lu}\p{Ll}{2,}|^\p{Lu}\p{L}+(?=['’]s)/gu) ?? [];
  return names
    .map(fold)
    .some((name) => undated.includes(name) && !source.includes(name.slice(0, -1)));
}

/** The one figure that a claim asserts. The 18 of "under 18" only names a column. */
function assertedIn({ statement, sources }: Inquiry): Quantity | undefined {
  const amounts = amountsIn(statement);
  const named = () =>
    sources
      .flatMap(({ tables }) => tables)
      .flatMap(({ table }) => [
        ...table.columns.flat(),
        ...table.rows.map(({ values }) => values[0]),
      ])
      .flatMap((label = "") => figuresIn(label).map(({ written }) => written));
  const naming = new Set(amounts.length > 1 ? named() : []);
  const [figure, second] = amounts.filter(({ written }) => !naming.has(written));
  const isExact = !figure?.bound || figure.bound === "near";
  return second || !isExact ? undefined : figure;
}

export function byCell(inquiry: Inquiry): Decision | undefined {
  const { statement, sources, candidates } = inquiry;
  const tables = sources.flatMap((of) => of.tables.map((placed) => ({ ...placed, of })));
  const figure = tables.length > 0 && !NEGATED.test(statement) && assertedIn(inquiry);
  const numbered = withOnes(statement);
  const written = figure && wordsFor(figure, numbered, figure.unit?.dimension === "time");
  if (!figure || !written) return undefined;
  const words = numbered.slice(0, written.at) + numbered.slice(written.at + written.words.length);
  const choices = chooseCells(words, tables, ({ of }) => String(of.index));
  const [choice] = choices;
  if (!choice) return undefined;

  const { source, row, explained } = choice;
  const { table, of } = source;
  const spans = [{ source: of.index, start: row.start, end: row.end }];
  const cellsOf = (one: Row) =>
    one.values.map((_, at) => (at < table.labels ? undefined : cellAt(table, one, at)));
  const cell = choice.column === undefined ? undefined : cellAt(table, row, choice.column);
  const shown = `"${clip(cell ? statementOfCell(cell) : row.values.join(" | "), SHOWN_CHARS)}"`;

  if (cell && holds(cell, figure, { rounded: true })) {
    const direction = directionOf(words, figure);
    const isNegative = /^[$€£ ]*[-−–(]/.test(cell.value);
    const isChange = IS_CHANGE.test([...cell.columnHeaders, ...cell.rowHeaders].join(" "));
    if (direction === (isNegative ? "rise" : isChange && "fall")) {
      return contradicted(
        `The claim has a ${direction}, but the table has the opposite: ${shown}`,
        spans,
      );
    }
    const isCited = candidates.some((one) => one.of === of && overlap(one, row));
    const hasSign = isNegative ? direction === "fall" : !direction || isChange;
    const isAll = explained >= EXPLAINED && !SAYS_MORE.test(words) && !namesAnother(words, of);
    if (!isCited || !hasSign || !isAll) return undefined;
    return {
      verdict: "supported",
      score: SCORE,
      reason: `The table says this: ${shown}`,
      spans,
      uncertain: false,
    };
  }

  // Where the column is in doubt, or two sources have the row, any of their cells may be meant.
  const mayHold = choices.some((one) =>
    one.row.values.some(
      (_, at) =>
        (one.column ?? at) === at &&
        holds(cellAt(one.source.table, one.row, at), figure, { rounded: true }),
    ),
  );
  const isInProse = candidates.some(
    (one) =>
      one.caption === undefined &&
      coverage(words, [one]) >= IN_PROSE &&
      quantitiesIn(one.text).some((other) => agree(figure, other)),
  );
  if (mayHold || isInProse) return undefined;
  const isAnothers = tables
    .filter((other) => other.of === of && other.table.caption === table.caption)
    .some((other) =>
      other.table.rows.some((one) => cellsOf(one).some((each) => holds(each, figure))),
    );
  if (isAnothers) {
    const reason = `The table has ${figure.shown} in another cell. Of this it says: ${shown}`;
    return contradicted(reason, spans);
  }
  const isChanged =
    cell &&
    figureOf(cell) &&
    explained >= EXPLAINED &&
    scaleOf(cell) === 1 &&
    !/\p{L}/u.test(figure.written) &&
    ownFigureOf(figure.shown, row.values.join("; ")) === "absent";
  return isChanged
    ? contradicted(`The claim says ${figure.shown}, but the table says: ${shown}`, spans)
    : undefined;
}
