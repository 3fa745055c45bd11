// What the office readers say about the parts of a file that they leave out.
import { clip } from "#runtime";

const MAX_LIST_CHARS = 300;

export const ONLY_PICTURES =
  "It holds pictures and no text. Export it as PDF, which is read by OCR.";

export const hiddenNote = (parts: readonly string[]) =>
  parts.length > 0
    ? `Left out what is hidden: ${clip(parts.join("; "), MAX_LIST_CHARS)}. Unhide it to have it read.`
    : undefined;
