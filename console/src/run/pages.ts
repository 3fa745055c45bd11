// The pages of a stored original, drawn by the browser itself.
import type { PDFDocumentProxy } from "pdfjs-dist";
import type { Evidence, PageBox } from "#contracts";
import { api } from "../api.ts";
import { isNotFound } from "../http.ts";

/** Sharp at the pane's width and when enlarged, and within what a phone allows a canvas. */
const CANVAS = { width: 1_600, height: 6_000 };

export interface Pages {
  readonly count: number;
  /** Counted from 1. Each call gives a new canvas, so that two drawings never mix. */
  draw(page: number): Promise<HTMLCanvasElement>;
  close(): void;
}

/** A quote's place on the pages of its file. */
export interface Printed {
  readonly pages: Pages;
  readonly boxes: readonly PageBox[];
  readonly cell?: PageBox | undefined;
}

/** The quotes of one answer often share a file. */
let latest: { snapshot: string; pages: Promise<Pages> } | undefined;

export function forgetPages(): void {
  latest?.pages.then((pages) => pages.close()).catch(() => {});
  latest = undefined;
}

export const mayHavePages = ({ source }: Evidence) => /\.(pdf|png|jpe?g)$/i.test(source);

/** Nothing, if the library has no boxes for the quote or no original. */
export async function printedOf({ source, snapshot, start, end, cell }: Evidence) {
  const place = await api.boxes({ snapshot, start, end, cell });
  if (place.boxes.length === 0) return undefined;
  if (latest?.snapshot !== snapshot) forgetPages();
  const open = /\.pdf$/i.test(source) ? openPdf : openPicture;
  const mine = (latest ??= { snapshot, pages: api.original(snapshot).then(open) });
  try {
    return { ...place, pages: await mine.pages } satisfies Printed;
  } catch (error) {
    if (latest === mine) latest = undefined;
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

function canvasFor({ width, height }: { width: number; height: number }) {
  const scale = Math.min(CANVAS.width / width, CANVAS.height / height);
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [Math.ceil(width * scale), Math.ceil(height * scale)];
  return { canvas, scale };
}

async function openPdf(file: Blob): Promise<Pages> {
  const { getDocument, GlobalWorkerOptions } = await import("pdfjs-dist");
  const folder = new URL(".", import.meta.url).href;
  GlobalWorkerOptions.workerSrc = `${folder}pdf.worker.min.mjs`;
  const pdf: PDFDocumentProxy = await getDocument({
    data: await file.arrayBuffer(),
    // The content security policy allows no code to be compiled in the page.
    isEvalSupported: false,
    useWasm: false,
    wasmUrl: folder,
    // Nor does it allow a font by address, so the standard ones are fetched as data.
    useSystemFonts: false,
    standardFontDataUrl: folder,
  }).promise;
  return {
    count: pdf.numPages,
    async draw(number) {
      const page = await pdf.getPage(number);
      const { canvas, scale } = canvasFor(page.getViewport({ scale: 1 }));
      await page.render({ canvas, viewport: page.getViewport({ scale }) }).promise;
      // A scan's decoded picture takes tens of megabytes.
      page.cleanup();
      return canvas;
    },
    close: () => void pdf.destroy(),
  };
}

async function openPicture(file: Blob): Promise<Pages> {
  const picture = await createImageBitmap(file);
  return {
    count: 1,
    async draw() {
      const { canvas } = canvasFor(picture);
      const context = canvas.getContext("2d");
      if (context) context.imageSmoothingQuality = "high";
      context?.drawImage(picture, 0, 0, canvas.width, canvas.height);
      return canvas;
    },
    close: () => picture.close(),
  };
}
