import type { TableCell } from "../blocks.ts";
import { isFilled, textOf, type Draft } from "./paragraphs.ts";

/** A cell with more is a page's column, unless the table has headers. */
const MAX_CELL_CHARS = 1_500;

export interface DraftCell extends Omit<TableCell, "text"> {
  readonly drafts: readonly Draft[];
  /** The file marks it as a header, or styles its row as one. */
  readonly isHeader?: boolean | undefined;
}

/** A table of data, or else the contents of one that only lays out a page. */
export function tableDrafts(given: readonly DraftCell[], caption = ""): Draft[] {
  const cells = given
    .map((cell) => ({ ...cell, drafts: cell.drafts.filter(isFilled) }))
    .filter(({ drafts }) => drafts.length > 0);
  const rows: DraftCell[][] = [];
  for (const cell of cells) {
    if (rows.at(-1)?.[0]?.row === cell.row) rows.at(-1)?.push(cell);
    else rows.push([cell]);
  }
  const headerRows = headerRowsOf(rows);
  const isOneColumn = cells.every(({ column }) => column === cells[0]?.column);
  if (isOneColumn || (!headerRows && cells.some(holdsPage))) {
    return [{ kind: "paragraph", text: caption }, ...cells.flatMap(({ drafts }) => drafts)];
  }
  const texts = cells.map(({ drafts, ...place }): TableCell => {
    const [first] = drafts;
    const indent = (place.indent ?? 0) + ((first?.kind !== "table" && first?.indent) || 0);
    return { ...place, text: textOf(drafts), indent };
  });
  const notes = cells.flatMap(({ drafts }) => drafts.flatMap((draft) => draft.notes ?? []));
  return [{ kind: "table", caption, cells: texts, headerRows, notes }];
}

const holdsPage = ({ drafts }: DraftCell) =>
  drafts.some(({ kind }) => kind === "table" || (kind === "heading" && drafts.length > 1)) ||
  textOf(drafts).length > MAX_CELL_CHARS;

/** How many rows are marked as headers, or else run to the first bold row of several cells. */
function headerRowsOf(rows: readonly DraftCell[][]): number | undefined {
  const isBold = ({ drafts }: DraftCell) =>
    drafts.every((draft) => draft.kind === "heading" || (draft.kind !== "table" && draft.bold));
  const leading = (test: (cell: DraftCell) => boolean | undefined) =>
    rows.slice(
      0,
      Math.max(
        0,
        rows.findIndex((row) => !row.every(test)),
      ),
    );
  // A lone cell at the left is a title, or names a group of rows.
  const namesColumns = (row: DraftCell[]) => row.some(({ column }) => column > 0);
  const last =
    leading(({ isHeader }) => isHeader).findLast(namesColumns) ??
    leading(isBold).find(namesColumns);
  return last?.[0] && last[0].row + 1;
}
