import { LIMITS } from "#contracts";
import { compose } from "./compose.ts";
import { single, unread, type Contents } from "./contents.ts";
import { damagedAmong, hasBrokenStream } from "./pdf/damage.ts";
import { readDocument, type OnPage, type Problem, type Reading } from "./pdf/document.ts";
import { pdfium, textFrom, withBytes, wrapped } from "./pdf/pdfium.ts";

const MAX_PAGES_NAMED = 10;
const ENCRYPTION_ERRORS = [4, 5];

const REASONS: Record<Problem, (pages: string) => string> = {
  damaged: (pages) => `Could not read all of ${pages}: the PDF is damaged there. Export it again.`,
  textless: (pages) => `There is no text on ${pages}, or none that OCR can make out.`,
  poor: (pages) => `OCR could not read ${pages} well. Check what it quotes, or add a sharper scan.`,
  stamp: (pages) =>
    `OCR found no text in the picture on ${pages}. If it is a scan, add a sharper one.`,
  skipped: (pages) =>
    `OCR stops after ${LIMITS.scannedPagesPerFile} pages of a file, and left ${pages}. Split the file.`,
};

export async function readPdf(bytes: Buffer, onPage: OnPage): Promise<Contents> {
  const reading = await pdfReading(bytes, onPage);
  if (!reading) {
    return unread(
      "It is encrypted with a password. Add a copy without one, as `qpdf --decrypt` makes.",
    );
  }
  const { blocks, title, pageCount, problems } = reading;
  const numbers = Array.from({ length: pageCount }, (_, at) => at + 1);
  const doubted = hasBrokenStream(bytes)
    ? numbers
    : numbers.filter((page) => problems.get(page) === "textless");
  for (const page of await damagedAmong(bytes, doubted)) problems.set(page, "damaged");

  const problem = Object.entries(REASONS)
    .flatMap(([kind, reasonFor]) => {
      const pages = numbers.filter((page) => problems.get(page) === kind);
      return pages.length > 0 ? reasonFor(named(pages)) : [];
    })
    .join(" ");
  if (blocks.length > 0) return single(compose(blocks, title), problem);
  if ([...problems.values()].includes("damaged")) return unread(problem);
  return unread(
    "It has no text that OCR can make out. If it is a scan, add a sharper one, or try `ocrmypdf`.",
  );
}

/** Gives nothing for a file that needs a password. */
export function pdfReading(
  bytes: Uint8Array,
  onPage: OnPage,
): Promise<(Reading & { title: string }) | undefined> {
  return withBytes(bytes, async (address) => {
    const document = wrapped.FPDF_LoadMemDocument(address, bytes.length, "");
    if (!document && ENCRYPTION_ERRORS.includes(pdfium.FPDF_GetLastError())) return undefined;
    if (!document) throw new Error("PDFium could not open the file.");
    try {
      const title = textFrom((...out) => wrapped.FPDF_GetMetaText(document, "Title", ...out));
      return { ...(await readDocument(document, onPage)), title };
    } finally {
      pdfium.FPDF_CloseDocument(document);
    }
  });
}

function named(pages: readonly number[]): string {
  const more = pages.length - MAX_PAGES_NAMED;
  const list = pages.slice(0, MAX_PAGES_NAMED).join(", ");
  return `${pages.length === 1 ? "page" : "pages"} ${list}${more > 0 ? ` and ${more} more` : ""}`;
}
