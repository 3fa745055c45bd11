// PDFium, compiled to WebAssembly. Its functions take and give addresses in its own memory.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { init, type WrappedPdfiumModule } from "@embedpdf/pdfium";
import { chained, inverted, moved, type Matrix, type Rect } from "../layout/page.ts";
import type { Bitmap } from "../ocr/bitmap.ts";

const GREY = 1;

const wasm = readFileSync(createRequire(import.meta.url).resolve("@embedpdf/pdfium/pdfium.wasm"));
/** For the functions that take a string. */
export const wrapped = await init({ wasmBinary: new Uint8Array(wasm).buffer });
/** The same functions without their wrappers, which cost more than a call for one letter does. */
export const pdfium = wrapped.pdfium.wasmExports as unknown as WrappedPdfiumModule;
const { malloc, free } = wrapped.pdfium.wasmExports;
const memory = wrapped.pdfium as unknown as {
  HEAPU8: Uint8Array;
  HEAPU32: Uint32Array;
  HEAPF32: Float32Array;
  HEAPF64: Float64Array;
};
pdfium.PDFiumExt_Init();

/** Where a function writes its results, to be read before the next call. */
export const OUT = malloc(256);
export const floatAt = (index: number) => memory.HEAPF32[OUT / 4 + index] ?? 0;
export const doubleAt = (index: number) => memory.HEAPF64[OUT / 8 + index] ?? 0;
export const integerAt = (index: number) => memory.HEAPU32[OUT / 4 + index] ?? 0;
export const nameOut = () => wrapped.pdfium.UTF8ToString(OUT, 256) as string;
export const matrixOut = (): Matrix => [
  floatAt(0),
  floatAt(1),
  floatAt(2),
  floatAt(3),
  floatAt(4),
  floatAt(5),
];

/** From two opposite corners. */
export const rectOut = (): Rect => ({
  left: Math.min(floatAt(0), floatAt(2)),
  top: Math.min(floatAt(1), floatAt(3)),
  right: Math.max(floatAt(0), floatAt(2)),
  bottom: Math.max(floatAt(1), floatAt(3)),
});

/** Calls a function that writes UTF-16: once for the length, and once for the text. */
export function textFrom(write: (address: number, bytes: number) => number): string {
  const bytes = write(0, 0);
  if (bytes <= 2) return "";
  const address = malloc(bytes);
  write(address, bytes);
  const text = Buffer.from(memory.HEAPU8.buffer, address, bytes - 2).toString("utf16le");
  free(address);
  return text.toWellFormed();
}

export async function withBytes<Result>(
  bytes: Uint8Array,
  use: (address: number) => Promise<Result>,
): Promise<Result> {
  const address = malloc(bytes.length + 1);
  memory.HEAPU8.set(bytes, address);
  try {
    return await use(address);
  } finally {
    free(address);
  }
}

/** A page seen at some angle, with its origin at the top left. */
export interface View {
  readonly width: number;
  readonly height: number;
  /** Leads from the PDF's own coordinates to the view's. */
  readonly matrix: Matrix;
}

export class PdfPage {
  readonly handle: number;
  readonly number: number;
  /** In the PDF's own coordinates. */
  readonly bounds: Rect;
  /** The degrees by which a viewer turns it clockwise. */
  readonly rotation: number;

  constructor(handle: number, number: number) {
    this.handle = handle;
    this.number = number;
    pdfium.FPDF_GetPageBoundingBox(handle, OUT);
    this.bounds = rectOut();
    this.rotation = pdfium.FPDFPage_GetRotation(handle) * 90;
  }

  /** The page turned clockwise, and enlarged. */
  view(degrees: number, scale = 1): View {
    const radians = (degrees * Math.PI) / 180;
    const [cos, sin] = [scale * Math.cos(radians), scale * Math.sin(radians)];
    const { left, top, right, bottom } = moved(this.bounds, [cos, sin, sin, -cos, 0, 0]);
    return {
      width: right - left,
      height: bottom - top,
      matrix: [cos, sin, sin, -cos, -left, -top],
    };
  }

  /** Draws the page in greys, one pixel to each unit of the view. */
  draw(view: View): Bitmap {
    const fromShown = inverted(this.view(this.rotation).matrix);
    const [width, height] = [Math.ceil(view.width), Math.ceil(view.height)];
    const address = malloc(width * height);
    memory.HEAPU8.fill(255, address, address + width * height);
    const bitmap = pdfium.FPDFBitmap_CreateEx(width, height, GREY, address, width);
    memory.HEAPF32.set([...chained(fromShown, view.matrix), 0, 0, width, height], OUT / 4);
    pdfium.FPDF_RenderPageBitmapWithMatrix(bitmap, this.handle, OUT, OUT + 24, 0);
    const pixels = memory.HEAPU8.slice(address, address + width * height);
    pdfium.FPDFBitmap_Destroy(bitmap);
    free(address);
    return { width, height, pixels };
  }

  /** Leads from a view to shares of the page as a viewer shows it. */
  toShown(view: View): Matrix {
    const { width, height, matrix } = this.view(this.rotation);
    return chained(chained(inverted(view.matrix), matrix), [1 / width, 0, 0, 1 / height, 0, 0]);
  }
}
