// The console runs this package in a browser. It takes only types and `#wording` from the rest of Cotejo.
import { bundleOf, type Archive } from "./bundle.ts";
import type { ShownResult } from "./changed.ts";
import { toCsv } from "./csv.ts";
import { toHtml } from "./html.ts";
import { toMarkdown } from "./markdown.ts";
import { toGridCsv, toWorkbook } from "./spreadsheets.ts";
import { WORDS, type Language } from "./words.ts";

export {
  BUNDLE_BYTES,
  BUNDLE_FORMAT,
  BUNDLE_VERSION,
  BundleTooBig,
  hashOf,
  type Archive,
  type Bundle,
} from "./bundle.ts";
export { approvalWords } from "./approval.ts";
export { sendableOf, type Block, type Sendable } from "./blocks.ts";
export { toMarkdown };
export { wordingOf } from "./report.ts";
export { readOutline, writeOutline } from "./outline-file.ts";
export { cellOf, placesOf, withColon, withoutMarkers, type Statement } from "./outline.ts";
export { plainText, quoteToRead } from "./plain-text.ts";
export { collectionsOf, leftOutOf, modeOf, shortWords, spelledValue } from "./short-answer.ts";
export { advance, keyOfQuote, quotesOfFinding } from "./quotes.ts";
export { withChangedSources, type ShownResult } from "./changed.ts";
export { briefOf, cellTextOf, gridOf, type Grid } from "./grid.ts";
export { verifyBundle, type Verification } from "./verify.ts";
export { WORDS, type Language };

export const EXTENSIONS = {
  markdown: "md",
  html: "html",
  csv: "csv",
  xlsx: "xlsx",
  bundle: "json",
} as const;
export type ExportFormat = keyof typeof EXTENSIONS;

export interface ExportOptions {
  readonly format: ExportFormat;
  readonly language: Language;
  readonly semicolons: boolean;
}

/** The contents of the file. Only a bundle reads the archive. */
export async function exportResults(
  results: readonly ShownResult[],
  { format, language, semicolons }: ExportOptions,
  archive: Archive,
): Promise<string | Uint8Array<ArrayBuffer>> {
  switch (format) {
    case "markdown":
      return toMarkdown(results, WORDS[language]);
    case "html":
      return toHtml(results, language);
    case "csv":
      return (
        toGridCsv(results, WORDS[language], semicolons) ??
        toCsv(results, WORDS[language], semicolons)
      );
    case "xlsx":
      return new Uint8Array(toWorkbook(results, WORDS[language]));
    case "bundle":
      return `${JSON.stringify(await bundleOf(results, archive, new Date()), null, 1)}\n`;
  }
}

interface Listed {
  readonly id: string;
  readonly batch?: string | undefined;
  readonly acceptedAt: string;
}

/** Runs are accepted in any order, so a checklist numbers its ids: `<batch>-<row>`. */
export function inChecklistOrder<Run extends Listed>(runs: readonly Run[]): Run[] {
  const keyOf = ({ id, batch, acceptedAt }: Run) =>
    id.startsWith(`${batch}-`) ? id : `${acceptedAt}${id}`;
  const { compare } = new Intl.Collator("en", { numeric: true });
  return runs.toSorted((a, b) => compare(keyOf(a), keyOf(b)));
}
