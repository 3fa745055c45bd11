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

export const Evidence = Span.extend({
  quote: z.string(),
  page: z.int().positive().optional(),
  supplied: z.boolean().optional().describe("The text came from the caller, not from the library"),
});
export type Evidence = z.infer<typeof Evidence>;
