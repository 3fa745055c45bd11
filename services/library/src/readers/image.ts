// Reads a PNG or a JPEG, as a PDF of one scanned page.
import { imageMeta } from "image-meta";
import { LIMITS } from "#contracts";
import { compose } from "./compose.ts";
import { single, unread, type Contents } from "./contents.ts";
import type { Matrix } from "./layout/page.ts";
import { readDocument, type OnPage } from "./pdf/document.ts";
import { pdfium, withBytes } from "./pdf/pdfium.ts";
import { PIXELS_PER_POINT } from "./pdf/scanned-pages.ts";

/** A picture does not say how large its subject was, so its short side is taken for a sheet's. */
const SHEET_POINTS = 612;
/** Enough for the letters of a screenshot. */
const MAX_ENLARGEMENT = 2.5;
const END_MARKS = { png: "49454e44", jpg: "ffd9" };

/** How a picture lies in a unit square, for each of a camera's orientations from 1 to 8. */
const ORIENTATIONS: readonly Matrix[] = [
  [1, 0, 0, 1, 0, 0],
  [-1, 0, 0, 1, 1, 0],
  [-1, 0, 0, -1, 1, 1],
  [1, 0, 0, -1, 0, 1],
  [0, -1, -1, 0, 1, 1],
  [0, -1, 1, 0, 0, 1],
  [0, 1, 1, 0, 0, 0],
  [0, 1, -1, 0, 1, 0],
];

export async function readImage(bytes: Buffer, onPage: OnPage): Promise<Contents> {
  const { type, width, height, orientation = 1 } = imageMeta(bytes);
  if (type !== "png" && type !== "jpg") {
    return unread("It is another kind of picture than its name says. Save it as PNG or JPEG.");
  }
  if (width * height > LIMITS.imagePixels) {
    const limit = LIMITS.imagePixels / 1e6;
    return unread(`It is over the limit of ${limit} million pixels. Save it at a smaller size.`);
  }
  // A decoder draws what it has of a picture that was cut short, and says nothing.
  if (!bytes.includes(END_MARKS[type], bytes.length >> 1, "hex")) {
    return unread("It is cut short. Save or download it again.");
  }
  const points = Math.min(
    SHEET_POINTS / Math.min(width, height),
    MAX_ENLARGEMENT / PIXELS_PER_POINT,
  );
  const [across, down] =
    orientation > 4 ? [height * points, width * points] : [width * points, height * points];
  const [a, b, c, d, e, f] = ORIENTATIONS[orientation - 1] ?? [1, 0, 0, 1, 0, 0];

  const document = pdfium.FPDF_CreateNewDocument();
  try {
    const page = pdfium.FPDFPage_New(document, 0, across, down);
    const picture = pdfium.FPDFPageObj_NewImageObj(document);
    const load = type === "png" ? pdfium.EPDFImageObj_SetPng : pdfium.EPDFImageObj_SetJpeg;
    const isLoaded = await withBytes(bytes, async (address) =>
      load(0, 0, picture, address, bytes.length),
    );
    pdfium.FPDFImageObj_SetMatrix(
      picture,
      a * across,
      b * down,
      c * across,
      d * down,
      e * across,
      f * down,
    );
    pdfium.FPDFPage_InsertObject(page, picture);
    if (isLoaded) pdfium.FPDFPage_GenerateContent(page);
    pdfium.FPDF_ClosePage(page);
    if (!isLoaded) throw new Error("PDFium could not decode the picture.");

    const { blocks, problems } = await readDocument(document, onPage);
    if (blocks.length === 0) {
      return unread("It has no text that OCR can make out. If it should, add a sharper picture.");
    }
    const problem = "OCR could not read it well. Check what it quotes, or add a sharper picture.";
    return single(compose(blocks), problems.size > 0 ? problem : undefined);
  } finally {
    pdfium.FPDF_CloseDocument(document);
  }
}
