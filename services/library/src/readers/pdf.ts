import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { headingOf, single, unread, type Contents, type PagedSection } from "./contents.ts";
import { pageText, withWholeWords, type Run } from "./pdf-layout.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** The form feed makes page breaks part of the text, and so of the snapshot's hash. */
const PAGE_BREAK = "\n\f\n";
const MAX_PAGES_NAMED = 10;
/** Scanners stamp each page with about this much real text. */
const STAMP_CHARS = 60;

// PDF.js trims buffers with this when it lists what a page draws, and Node 20 lacks it.
if (!Object.hasOwn(ArrayBuffer.prototype, "transferToFixedLength")) {
  ArrayBuffer.prototype.transferToFixedLength = function (length) {
    return this.slice(0, length);
  };
}

// PDF.js empties the array that it is given, so it gets a copy.
const open = (bytes: Uint8Array, stopAtErrors: boolean) =>
  getDocumentProxy(new Uint8Array(bytes), { stopAtErrors, verbosity: 0 });

export async function readPdf(
  bytes: Uint8Array,
  onPage: (done: number, total: number) => void,
): Promise<Contents> {
  let strict: Pdf | undefined;
  let lenient: Pdf | undefined;
  try {
    strict = await open(bytes, true);
    const pages: string[] = [];
    const damaged: number[] = [];
    for (let page = 1; page <= strict.numPages; page++) {
      // Only the strict reader says that a page is damaged. The lenient one saves what it can.
      const text = await textOn(strict, page).catch(async () => {
        damaged.push(page);
        return textOn((lenient ??= await open(bytes, false)), page).catch(() => "");
      });
      pages.push(text);
      onPage(page, strict.numPages);
    }
    const { info } = await strict.getMetadata();
    const title = "Title" in info && typeof info.Title === "string" ? info.Title : "";
    const contents = contentsOf(withWholeWords(pages), damaged, headingOf(title));
    const isBare = pages.every(({ length }) => length <= STAMP_CHARS);
    if (contents.status !== "read" || !isBare || !(await opensWithPicture(strict))) return contents;
    const reason =
      "It has pictures and almost no text. If it is a scan, run `ocrmypdf --redo-ocr` on it.";
    return { ...contents, status: "partial", reason };
  } catch (error) {
    if (!(error instanceof Error && error.name === "PasswordException")) throw error;
    return unread(
      "It is encrypted with a password. Add a copy without one, as `qpdf --decrypt` makes.",
    );
  } finally {
    await Promise.all([strict?.loadingTask.destroy(), lenient?.loadingTask.destroy()]);
  }
}

async function textOn(pdf: Pdf, number: number): Promise<string> {
  const page = await pdf.getPage(number);
  const viewport = page.getViewport({ scale: 1 });
  const { items } = await page.getTextContent();
  page.cleanup();
  const runs = items.flatMap((item): Run[] => {
    if (!("str" in item)) return [];
    const [, , c = 0, d = 0, e = 0, f = 0] = item.transform as number[];
    const [x = 0, y = 0] = viewport.convertToViewportPoint(e, f) as number[];
    const text = item.str.replace(/\p{Cc}/gu, " ").toWellFormed();
    return [{ text, x, y, width: item.width, size: Math.hypot(c, d) }];
  });
  return pageText(runs);
}

async function opensWithPicture(pdf: Pdf): Promise<boolean> {
  const { OPS } = await getResolvedPDFJS();
  const drawing = await (await pdf.getPage(1)).getOperatorList().catch(() => undefined);
  return drawing?.fnArray.includes(OPS.paintImageXObject) ?? false;
}

function contentsOf(pages: string[], damaged: number[], title: string): Contents {
  const textless = pages.flatMap((text, index) =>
    text || damaged.includes(index + 1) ? [] : [index + 1],
  );
  if (textless.length === pages.length) {
    return unread(
      "It has no text layer, so it is probably a scan. Run `ocrmypdf` on it, and add the result.",
    );
  }
  const problem = [
    damaged.length > 0 &&
      `Could not read all of ${named(damaged)}: the PDF is damaged there. Export it again.`,
    textless.length > 0 &&
      `There is no text on ${named(textless)}. If scanned, run \`ocrmypdf --skip-text\` on the file.`,
  ]
    .filter(Boolean)
    .join(" ");
  if (!pages.some(Boolean)) return unread(problem);

  let start = 0;
  const sections = pages.map(({ length }, index): PagedSection => {
    const section = { start, end: start + length, heading: "", page: index + 1 };
    start = section.end + PAGE_BREAK.length;
    return section;
  });
  return single({ title, text: pages.join(PAGE_BREAK), sections }, problem);
}

function named(pages: readonly number[]): string {
  const more = pages.length - MAX_PAGES_NAMED;
  const list = pages.slice(0, MAX_PAGES_NAMED).join(", ");
  return `${pages.length === 1 ? "page" : "pages"} ${list}${more > 0 ? ` and ${more} more` : ""}`;
}
