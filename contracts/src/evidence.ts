import { z } from "zod";

export const SnapshotId = z.string().regex(/^sha256:[0-9a-f]{64}$/);

/** A stretch of a stored snapshot. */
export const Span = z.object({
  source: z.string(),
  snapshot: SnapshotId,
  start: z.int().nonnegative().describe("Offset in Unicode code points"),
  end: z.int().nonnegative().describe("Offset in Unicode code points, exclusive"),
});
export type Span = z.infer<typeof Span>;

export const Cell = z.object({
  value: z.string().describe("As printed"),
  rowHeaders: z.array(z.string()).describe("The row's groups and labels, outermost first"),
  columnHeaders: z.array(z.string()).describe("The headers above it, from the top"),
  caption: z.string().optional().describe("The table's title, with its units"),
});
export type Cell = z.infer<typeof Cell>;

export const Evidence = Span.extend({
  quote: z.string(),
  page: z.int().positive().optional().describe("The page on which the quote starts"),
  section: z
    .array(z.string())
    .optional()
    .describe("The headings and clause numbers above the quote, outermost first"),
  ocr: z.boolean().optional().describe("The text was recognised in a picture, and may be misread"),
  cell: Cell.optional().describe("The cell that is meant, when the quote is a table's row"),
  supplied: z.boolean().optional().describe("The text came from the caller, not from the library"),
  purged: z.boolean().optional().describe("Its document was purged, and so the quote is empty"),
});
export type Evidence = z.infer<typeof Evidence>;
