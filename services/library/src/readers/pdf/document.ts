// Reads a PDF, or a picture as a PDF of one page.
import { setImmediate as breathe } from "node:timers/promises";
import { LIMITS } from "#contracts";
import type { Block } from "../blocks.ts";
import { blocksOf } from "../layout/layout.ts";
import { readPage, type PageReading } from "./pages.ts";
import { pdfium, PdfPage } from "./pdfium.ts";

export type OnPage = (done: number, total: number) => void;
export type Problem = NonNullable<PageReading["problem"]> | "damaged";

export interface Reading {
  readonly blocks: readonly Block[];
  readonly pageCount: number;
  /** By page number. */
  readonly problems: Map<number, Problem>;
}

export async function readDocument(document: number, onPage: OnPage): Promise<Reading> {
  const pageCount = pdfium.FPDF_GetPageCount(document);
  const problems = new Map<number, Problem>();
  const formInfo = pdfium.PDFiumExt_OpenFormFillInfo();
  const form = pdfium.PDFiumExt_InitFormFillEnvironment(document, formInfo);
  async function* pages() {
    let scanned = 0;
    for (let number = 1; number <= pageCount; number++) {
      const handle = pdfium.FPDF_LoadPage(document, number - 1);
      if (handle) {
        const read = await readPage(
          new PdfPage(handle, number),
          form,
          scanned < LIMITS.scannedPagesPerFile,
        ).finally(() => pdfium.FPDF_ClosePage(handle));
        if (read.usedOcr) scanned++;
        if (read.problem) problems.set(number, read.problem);
        yield* read.pages;
      } else problems.set(number, "damaged");
      onPage(number, pageCount);
      // Lets the report of progress leave the process.
      await breathe();
    }
  }
  try {
    return { blocks: await blocksOf(pages()), pageCount, problems };
  } finally {
    pdfium.PDFiumExt_ExitFormFillEnvironment(form);
    pdfium.PDFiumExt_CloseFormFillInfo(formInfo);
  }
}
