// What a page draws besides text, in the PDF's own coordinates.
import {
  around,
  chained,
  heightOf,
  moved,
  widthOf,
  type Matrix,
  type Rect,
} from "../layout/page.ts";
import { floatAt, integerAt, matrixOut, OUT, pdfium, rectOut, type PdfPage } from "./pdfium.ts";

const OBJECT = { text: 1, path: 2, image: 3, shading: 4, form: 5 };
const SEGMENT = { line: 0, curve: 1, move: 2 };
/** A filled rectangle no thicker than this is a line. */
const MAX_RULE_POINTS = 3;
const MAX_MARK_POINTS = 20;
/** A path with more segments is a map or a chart, and has no table's rules. */
const MAX_SEGMENTS = 4_000;

export interface Fill extends Rect {
  readonly order: number;
  /** From 0 for black to 255 for white. A picture has none. */
  readonly grey?: number;
}

/** A shape of about a letter's size. */
export interface Mark extends Rect {
  /** It is a closed shape with nothing painted inside. */
  readonly isOutline: boolean;
}

export interface Drawings {
  readonly rules: Rect[];
  readonly fills: Fill[];
  readonly marks: Mark[];
  readonly pictures: Rect[];
  /** Each text object's place in the order of drawing. */
  readonly orders: Map<number, number>;
  count: number;
}

export function drawingsOn(page: PdfPage): Drawings {
  const found: Drawings = {
    rules: [],
    fills: [],
    marks: [],
    pictures: [],
    orders: new Map(),
    count: 0,
  };
  for (let at = 0, count = pdfium.FPDFPage_CountObjects(page.handle); at < count; at++) {
    add(found, pdfium.FPDFPage_GetObject(page.handle, at), [1, 0, 0, 1, 0, 0]);
  }
  return found;
}

function add(found: Drawings, object: number, outer: Matrix): void {
  const [type, order] = [pdfium.FPDFPageObj_GetType(object), found.count++];
  if (type === OBJECT.text) found.orders.set(object, order);
  else if (type === OBJECT.image || type === OBJECT.shading) {
    pdfium.FPDFPageObj_GetBounds(object, OUT, OUT + 4, OUT + 8, OUT + 12);
    const rect = moved(rectOut(), outer);
    found.fills.push({ ...rect, order });
    if (type !== OBJECT.image) return;
    // Some programs draw a line by stretching a picture of one pixel.
    const isThin = Math.min(widthOf(rect), heightOf(rect)) <= MAX_RULE_POINTS;
    (isThin ? found.rules : found.pictures).push(rect);
  } else {
    pdfium.FPDFPageObj_GetMatrix(object, OUT);
    const matrix = chained(matrixOut(), outer);
    if (type === OBJECT.path) return addPath(found, object, matrix, order);
    for (let at = 0, count = pdfium.FPDFFormObj_CountObjects(object); at < count; at++) {
      add(found, pdfium.FPDFFormObj_GetObject(object, at), matrix);
    }
  }
}

/** An object's colour as a grey, or nothing if it is transparent. */
export function greyOf(object: number, part: "Fill" | "Stroke"): number | undefined {
  if (!pdfium[`FPDFPageObj_Get${part}Color`](object, OUT, OUT + 4, OUT + 8, OUT + 12)) return 0;
  if (integerAt(3) === 0) return undefined;
  return 0.3 * integerAt(0) + 0.59 * integerAt(1) + 0.11 * integerAt(2);
}

function addPath(found: Drawings, path: number, matrix: Matrix, order: number): void {
  pdfium.FPDFPath_GetDrawMode(path, OUT, OUT + 4);
  const [isFilled, isStroked] = [integerAt(0) > 0, integerAt(1) > 0];
  const grey = isFilled ? greyOf(path, "Fill") : undefined;
  const hasOutline = isStroked && greyOf(path, "Stroke") !== undefined;
  if (grey === undefined && !hasOutline) return;
  const shapes = shapesOf(path, matrix);
  for (const { points, edges } of shapes) {
    const rect = around(points);
    const sides = [widthOf(rect), heightOf(rect)];
    const [short, long] = [Math.min(...sides), Math.max(...sides)];
    const isSmall = long <= MAX_MARK_POINTS && short > MAX_RULE_POINTS;
    if (isSmall) {
      // A browser draws a border as one filled shape inside another.
      const isHollow = hasOutline ? (grey ?? 255) > 200 : shapes.length === 2;
      const [first, last] = [points[0], points.at(-1)];
      const isClosed = points.length > 4 && first?.left === last?.left && first?.top === last?.top;
      if (hasOutline || (grey ?? 255) < 200) {
        found.marks.push({ ...rect, isOutline: isHollow && isClosed });
      }
    }
    if (short <= MAX_RULE_POINTS) {
      if (long > MAX_RULE_POINTS) found.rules.push(rect);
      continue;
    }
    if (hasOutline) found.rules.push(...edges);
    if (grey !== undefined) found.fills.push({ ...rect, order, grey });
  }
}

/** Each connected part of a path, with its level and upright edges. */
function shapesOf(path: number, matrix: Matrix) {
  const shapes: { points: Rect[]; edges: Rect[] }[] = [];
  const count = pdfium.FPDFPath_CountSegments(path);
  for (let at = 0; at < count && count <= MAX_SEGMENTS; at++) {
    const segment = pdfium.FPDFPath_GetPathSegment(path, at);
    const type = pdfium.FPDFPathSegment_GetType(segment);
    pdfium.FPDFPathSegment_GetPoint(segment, OUT, OUT + 4);
    const [x, y] = [floatAt(0), floatAt(1)];
    const point = moved({ left: x, top: y, right: x, bottom: y }, matrix);
    if (type === SEGMENT.move) shapes.push({ points: [], edges: [] });
    const shape = shapes.at(-1);
    const edge = around([shape?.points.at(-1) ?? point, point]);
    const [width, height] = [widthOf(edge), heightOf(edge)];
    const isStraight = Math.min(width, height) < 1 && Math.max(width, height) > MAX_RULE_POINTS;
    if (type === SEGMENT.line && isStraight) shape?.edges.push(edge);
    shape?.points.push(point);
  }
  return shapes;
}
