// A page's letters, in the order of drawing and in the PDF's own coordinates.
import type { Rect } from "../layout/page.ts";
import { greyOf, type Drawings } from "./drawings.ts";
import {
  doubleAt,
  floatAt,
  integerAt,
  matrixOut,
  nameOut,
  OUT,
  pdfium,
  rectOut,
} from "./pdfium.ts";
import type { PdfPage } from "./pdfium.ts";
import { symbolOf } from "./symbols.ts";

const RENDER_MODE = { stroke: 1, fillAndStroke: 2, invisible: 3 };
/** PDFium gives this code to a hyphen at the end of a line. */
const LINE_END_HYPHEN = 2;
const OPTIONAL_CONTENT = Buffer.from("OC", "utf16le").readUInt32LE();

/** What the letters of one text object share. */
export interface Style {
  readonly font: string;
  readonly size: number;
  readonly bold: boolean;
  readonly monospaced: boolean;
  /** The degrees by which the page must turn clockwise for the text to be upright. */
  readonly angle: number;
  /** From 0 for black to 255 for white. Text that paints nothing has none. */
  readonly grey: number | undefined;
  /** It belongs to a layer that may be switched off. */
  readonly isOptional: boolean;
  readonly order: number;
}

export interface Letter {
  readonly text: string;
  readonly rect: Rect;
  /** Where it stands on its baseline. */
  readonly x: number;
  readonly y: number;
  readonly style: Style;
  readonly followsSpace: boolean;
}

type Font = Pick<Style, "font" | "bold" | "monospaced">;

export function lettersOn(page: PdfPage, { orders }: Drawings): Letter[] {
  const textPage = pdfium.FPDFText_LoadPage(page.handle);
  const letters: Letter[] = [];
  const fonts = new Map<number, Font>();
  let [object, followsSpace] = [0, false];
  let style: Style | undefined;
  for (let at = 0, count = pdfium.FPDFText_CountChars(textPage); at < count; at++) {
    const code = pdfium.FPDFText_GetUnicode(textPage, at);
    if (code === 32 || code === 160 || code === 9 || (code >= 0x2000 && code <= 0x200a)) {
      followsSpace = true;
      continue;
    }
    const own = pdfium.FPDFText_GetTextObject(textPage, at);
    if (!own || code === 10 || code === 13 || code > 0x10ffff) continue;
    if (own !== object || !style) {
      pdfium.FPDFText_GetMatrix(textPage, at, OUT);
      style = styleOf((object = own), fonts, orders.get(own) ?? 0);
    }
    const text = code === LINE_END_HYPHEN ? "-" : symbolOf(code, style.font);
    if (!text) continue;
    pdfium.FPDFText_GetLooseCharBox(textPage, at, OUT);
    const rect = rectOut();
    pdfium.FPDFText_GetCharOrigin(textPage, at, OUT, OUT + 8);
    letters.push({ text, rect, x: doubleAt(0), y: doubleAt(1), style, followsSpace });
    followsSpace = false;
  }
  pdfium.FPDFText_ClosePage(textPage);
  return letters;
}

/** Call it with the object's matrix in `OUT`. */
function styleOf(object: number, fonts: Map<number, Font>, order: number): Style {
  const [a, b, c, d] = matrixOut();
  pdfium.FPDFTextObj_GetFontSize(object, OUT);
  const signed = floatAt(0);
  const size = Math.abs((signed * (a * d - b * c)) / (Math.hypot(a, b) || 1));
  const angle = ((Math.atan2(b, a) * 180) / Math.PI + (signed < 0 ? 540 : 360)) % 360;
  const handle = pdfium.FPDFTextObj_GetFont(object);
  const font = fonts.get(handle) ?? fontOf(handle);
  fonts.set(handle, font);
  const mode = pdfium.FPDFTextObj_GetTextRenderMode(object);
  const isBlank = mode === RENDER_MODE.invisible;
  const grey = isBlank
    ? undefined
    : greyOf(object, mode === RENDER_MODE.stroke ? "Stroke" : "Fill");
  let isOptional = false;
  for (let at = pdfium.FPDFPageObj_CountMarks(object) - 1; at >= 0; at--) {
    pdfium.FPDFPageObjMark_GetName(pdfium.FPDFPageObj_GetMark(object, at), OUT, 128, OUT + 128);
    isOptional ||= integerAt(0) === OPTIONAL_CONTENT;
  }
  const bold = font.bold || mode === RENDER_MODE.fillAndStroke;
  return {
    font: font.font,
    monospaced: font.monospaced,
    bold,
    size,
    angle,
    grey,
    isOptional,
    order,
  };
}

function fontOf(handle: number): Font {
  const font = pdfium.FPDFFont_GetBaseFontName(handle, OUT, 256) <= 256 ? nameOut() : "";
  return {
    font: font.replace(/^[A-Z]{6}\+|-Identity-H$/g, ""),
    bold: /bold|black|heavy|demi|-medi$|[-.]B[dI]?(Cn|It)?$|CMBX|SFBX/i.test(font),
    monospaced: /courier|mono(?!type)|consol|typewriter|CMTT|lettergothic/i.test(font),
  };
}
