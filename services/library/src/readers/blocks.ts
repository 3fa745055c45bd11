// What a reader makes of a file: the things that a person sees, in reading order.

/** A rectangle on a page, in shares of the page's width and height, from its top left corner. */
export interface Box {
  /** Counted from 1. */
  readonly page: number;
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** Where a stretch of a block's text is printed. Offsets are in UTF-16 units of that text. */
export interface PrintedLine {
  readonly start: number;
  readonly end: number;
  readonly box: Box;
}

interface Placed {
  /** The page or the slide on which it starts, in formats that have them. */
  readonly page?: number | undefined;
  /** Its text was recognised in a picture. */
  readonly ocr?: boolean | undefined;
}

export interface TextBlock extends Placed {
  /** An `aside`, such as front matter or a table of contents, is kept but is never an answer. */
  readonly kind: "heading" | "paragraph" | "item" | "aside";
  /** Whole, even if it runs over a page, and without its `number`. */
  readonly text: string;
  /** The depth of a heading, a clause or a list item, from 1. */
  readonly level?: number | undefined;
  /** Its clause number as shown, such as "4.2" or "(b)". */
  readonly number?: string | undefined;
  readonly lines?: readonly PrintedLine[] | undefined;
}

/** Rows and columns count from 0. An empty cell may be left out. */
export interface TableCell {
  readonly row: number;
  readonly column: number;
  readonly rowSpan?: number | undefined;
  readonly columnSpan?: number | undefined;
  /** As printed. */
  readonly text: string;
  /** How deeply a row's label is indented, from 0. It shows which rows form a group. */
  readonly indent?: number | undefined;
  readonly box?: Box | undefined;
}

/** One table, even if it goes on over a page. Headers that a page repeats are left out. */
export interface TableBlock extends Placed {
  readonly kind: "table";
  /** Its title, with any line that gives its units. */
  readonly caption?: string | undefined;
  readonly cells: readonly TableCell[];
  /** How many of the first rows are headers, where the file says so. */
  readonly headerRows?: number | undefined;
}

export type Block = TextBlock | TableBlock;
