// Turns printed pages into blocks, in the order in which a person reads them.
import type { Block } from "../blocks.ts";
import { withAlignedTables } from "./aligned-tables.ts";
import { isPhrase, regionsOf } from "./columns.ts";
import { joinerOf } from "./line-breaks.ts";
import { linesOf, type Line } from "./lines.ts";
import { lined, withoutRunningText, type LinedPage } from "./margins.ts";
import { around, boxOf, quantile, runsOf, type Page, type Word } from "./page.ts";
import { isSameSize, paragraphsOf, textOf, type Paragraph } from "./paragraphs.ts";
import { ruledTables, wholeRules } from "./ruled-tables.ts";
import {
  isTable,
  openTable,
  placed,
  tableBlock,
  withWholeTables,
  type Piece,
} from "./table-blocks.ts";
import { lastRowsOf } from "./table-parts.ts";
import { withoutShortLeaders, type PlacedTable, type Table } from "./table.ts";
import { textBlocks } from "./text-blocks.ts";
import { endsSentence, isUnfinished, opensCaption, opensFigure, startsSmall } from "./wording.ts";

/** A page is compared with this many on each side. No more are held, so memory stays low. */
const NEIGHBOURS = 2;
/** The notes, tables and captions that may stand between the halves of a sentence. */
const MAX_INTERRUPTIONS = 20;

export async function blocksOf(pages: AsyncIterable<Page>): Promise<Block[]> {
  const pieces: Piece[] = [];
  const held: LinedPage[] = [];
  const layOut = (page: LinedPage) => {
    const others = held.filter(({ number }) => number !== page.number);
    const size = quantile(page.words.map((word) => word.size));
    const open = openTable(pieces, { page: page.number, size });
    for (const piece of piecesOf(withoutRunningText(page, others), open)) pieces.push(piece);
  };
  for await (const page of pages) {
    held.push(lined({ ...page, rules: wholeRules(page.rules) }));
    if (held.length > 2 * NEIGHBOURS + 1) held.shift();
    const ready = held.at(-NEIGHBOURS - 1);
    if (ready) layOut(ready);
  }
  held.slice(-NEIGHBOURS).forEach(layOut);

  const whole = withWholeSentences(withWholeTables(pieces));
  const paragraphs = whole.filter((piece): piece is Paragraph => !isTable(piece));
  const join = joinerOf(
    whole.flatMap((piece) =>
      isTable(piece)
        ? piece.cells.map(({ text }) => text.split("\n"))
        : [piece.lines.map(({ text }) => text)],
    ),
  );
  const texts = textBlocks(paragraphs, join);
  return whole.flatMap((piece): Block | [] =>
    isTable(piece) ? tableBlock(piece, join) : (texts.get(piece) ?? []),
  );
}

const isLine = (part: Line | Table) => "phrases" in part;

/** `open` is the table that ended the page before. */
function piecesOf(page: LinedPage, open: PlacedTable | undefined): Piece[] {
  const { rules } = page;
  const { tables, taken } = ruledTables(page.words, rules);
  const loose = page.words.filter((word) => !taken.has(word));
  const upright = loose.filter(({ sideways }) => !sideways);
  const lines = upright.length === page.words.length ? page.lines : linesOf(upright, rules);
  const regions = regionsOf([...lines.flatMap(({ phrases }) => phrases), ...tables], rules);
  const pieces = regions.flatMap((region, index) => {
    const own =
      regions.length === 1
        ? lines
        : linesOf(
            region.filter(isPhrase).flatMap(({ words }) => words),
            rules,
          );
    const ruled = region.filter((part): part is Table => !isPhrase(part));
    const bounds = around(region);
    const byKind = (parts: (Line | Table)[]) =>
      runsOf(parts, (part, before) => isLine(part) && isLine(before));
    const parts = byKind([...own, ...ruled].sort((a, b) => a.bottom - b.bottom)).flatMap((run) =>
      isLine(run[0]) ? withAlignedTables(run.filter(isLine), rules) : run,
    );
    const first: (Line | Table)[] = byKind(parts)[0] ?? [];
    const opening = first.filter(isLine);
    const [rows, count = 0] = (index === 0 && open && lastRowsOf(open, opening)) || [];
    if (rows) parts.splice(0, count, rows);
    return byKind(parts).flatMap((run): Piece[] =>
      isLine(run[0])
        ? paragraphsOf(run.filter(isLine), bounds, page)
        : [placed(withoutShortLeaders(run[0], page.lines), page)],
    );
  });
  return [
    ...pieces,
    ...loose.filter(({ sideways }) => sideways).map((word) => asideOf(word, page)),
  ];
}

/** Text that runs up a page labels an axis, or is a stamp in the margin. */
const asideOf = (word: Word, page: Page): Paragraph => ({
  lines: [{ text: word.text, box: boxOf(word, page) }],
  marker: undefined,
  size: word.size,
  bold: word.bold,
  indent: 0,
  page: page.number,
  ocr: page.ocr,
  isAside: true,
  isFirst: false,
  isInMargin: true,
  endsFull: false,
});

/** Joins the halves of a paragraph that a page, a column, a footnote or a table cut in two. */
function withWholeSentences(pieces: readonly Piece[]): Piece[] {
  const kept: Piece[] = [];
  for (const piece of pieces) {
    const start = isTable(piece) ? undefined : startOf(piece, kept);
    if (!start || isTable(piece)) kept.push(piece);
    else {
      start.lines.push(...piece.lines);
      start.endsFull = piece.endsFull;
    }
  }
  return kept;
}

function startOf(rest: Paragraph, before: readonly Piece[]): Paragraph | undefined {
  const opening = rest.lines[0]?.text ?? "";
  const isSmall = startsSmall(opening);
  if (rest.marker || rest.isAside || !rest.isFirst || (opensCaption(opening) && rest.bold))
    return undefined;
  if (rest.isInMargin && !isSmall && !endsSentence(opening)) return undefined;
  let isInterrupted = false;
  for (const piece of before.slice(-MAX_INTERRUPTIONS).reverse()) {
    if (isTable(piece) || opensFigure(textOf(piece).slice(0, 20))) {
      isInterrupted = true;
      continue;
    }
    const last = piece.lines.at(-1);
    const isSame = isSameSize(piece.size, rest.size, piece.ocr || rest.ocr);
    const isMarginal =
      piece.isInMargin &&
      piece.lines.length === 1 &&
      !piece.endsFull &&
      !isUnfinished(last?.text ?? "");
    if (piece.isAside || (isMarginal && isSmall) || (!isSame && piece.size < rest.size)) continue;
    if (
      !last ||
      !isSame ||
      piece.bold !== rest.bold ||
      endsSentence(last.text) ||
      rest.page - last.box.page > 2
    )
      break;
    const box = rest.lines[0]?.box ?? last.box;
    const isElsewhere = box.page > last.box.page || box.y < last.box.y;
    if (!isElsewhere && !isInterrupted) break;
    const isCut =
      isUnfinished(last.text) ||
      (piece.endsFull && !isInterrupted && (rest.lines.length > 1 || /[.!?]/.test(opening)));
    return isSmall || isCut ? piece : undefined;
  }
  return undefined;
}
