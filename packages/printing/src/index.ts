// Word and PDF files, which need Node. The formats that a browser can make are in #exports.
import type { Result } from "#contracts";
import { sendableOf, wordingOf, WORDS } from "#exports";
import { languageOf } from "#search";
import { toDocx } from "./docx.ts";
import { toPdf } from "./pdf.ts";

export const printed = (
  results: readonly Result[],
  format: "docx" | "pdf",
  language = languageOf(wordingOf(results)),
) => (format === "pdf" ? toPdf : toDocx)(sendableOf(results, WORDS[language]), language);
