// What was typed into a page's form, or marked on it.
import { around, heightOf, holdsCentre, middleOf, moved, runsOf, widthOf } from "../layout/page.ts";
import type { Matrix, Rect, Word } from "../layout/page.ts";
import { floatAt, OUT, pdfium, rectOut, textFrom, wrapped, type PdfPage } from "./pdfium.ts";
import { boxWord, labelOf } from "./symbols.ts";

const SUBTYPE = { freeText: 3, strikeOut: 12, widget: 20 };
const FIELD = { checkBox: 2, radioButton: 3, comboBox: 4, listBox: 5, text: 6 };
const HIDDEN_FLAGS = 2 | 32;
const PASSWORD_FLAG = 1 << 13;

interface Field {
  readonly rect: Rect;
  /** Its text, or whether it is ticked. */
  readonly value: string | boolean;
}

/** In the PDF's own coordinates. */
export interface Annotations {
  readonly fields: Field[];
  readonly struck: Rect[];
}

export function annotationsOn(page: PdfPage, form: number): Annotations {
  const found: Annotations = { fields: [], struck: [] };
  for (let at = 0, count = pdfium.FPDFPage_GetAnnotCount(page.handle); at < count; at++) {
    const annotation = pdfium.FPDFPage_GetAnnot(page.handle, at);
    if (!(pdfium.FPDFAnnot_GetFlags(annotation) & HIDDEN_FLAGS)) add(found, annotation, form);
    pdfium.FPDFPage_CloseAnnot(annotation);
  }
  return found;
}

function add({ fields, struck }: Annotations, annotation: number, form: number): void {
  const subtype = pdfium.FPDFAnnot_GetSubtype(annotation);
  pdfium.FPDFAnnot_GetRect(annotation, OUT);
  const rect = rectOut();
  if (subtype === SUBTYPE.strikeOut) {
    const count = pdfium.FPDFAnnot_CountAttachmentPoints(annotation);
    if (count === 0) struck.push(rect);
    for (let at = 0; at < count; at++) {
      pdfium.FPDFAnnot_GetAttachmentPoints(annotation, at, OUT);
      const corners = [0, 2, 4, 6].map((index) => [floatAt(index), floatAt(index + 1)] as const);
      struck.push(around(corners.map(([x, y]) => ({ left: x, top: y, right: x, bottom: y }))));
    }
  } else if (subtype === SUBTYPE.freeText) {
    const value = textFrom((...out) =>
      wrapped.FPDFAnnot_GetStringValue(annotation, "Contents", ...out),
    );
    fields.push({ rect, value });
  } else if (subtype === SUBTYPE.widget) fields.push({ rect, value: valueOf(annotation, form) });
}

function valueOf(widget: number, form: number): string | boolean {
  const type = pdfium.FPDFAnnot_GetFormFieldType(form, widget);
  if (type === FIELD.checkBox || type === FIELD.radioButton) {
    // The state in which it is drawn. Any name but "Off" is a ticked one.
    const stateOf = (key: string) =>
      textFrom((...out) => wrapped.FPDFAnnot_GetStringValue(widget, key, ...out));
    return !["", "Off"].includes(stateOf("AS") || stateOf("V"));
  }
  if (type === FIELD.comboBox || type === FIELD.listBox) {
    // A choice stores a code, and shows a label.
    const labels = Array.from(
      { length: pdfium.FPDFAnnot_GetOptionCount(form, widget) },
      (_, at) => at,
    )
      .filter((at) => pdfium.FPDFAnnot_IsOptionSelected(form, widget, at))
      .map((at) => textFrom((...out) => pdfium.FPDFAnnot_GetOptionLabel(form, widget, at, ...out)));
    if (labels.length > 0) return labels.join(", ");
  } else if (type !== FIELD.text) return "";
  if (pdfium.FPDFAnnot_GetFormFieldFlags(form, widget) & PASSWORD_FLAG) return "";
  return textFrom((...out) => pdfium.FPDFAnnot_GetFormFieldValue(form, widget, ...out));
}

/** Puts each field's value on the line of its label, in place of the blank or the box below it. */
export function withFields(words: readonly Word[], fields: readonly Field[], matrix: Matrix) {
  const covered = new Set<Word>();
  const places = fields.map(({ rect }) => moved(rect, matrix));
  const values = fields.flatMap(({ rect: own, value }): Word[] => {
    const text = typeof value === "string" ? value.replace(/[\s\p{Cc}]+/gu, " ").trim() : "";
    if (!text && typeof value === "string") return [];
    const rect = moved(own, matrix);
    for (const word of words) {
      if (holdsCentre(rect, word) && /^[☐☒○_.…]+$/.test(word.text)) covered.add(word);
    }
    if (typeof value === "boolean") return [boxWord(rect, value, labelOf(rect, words))];
    const above = labelAbove(rect, words, places);
    if (above.length > 0) {
      for (const word of above) covered.add(word);
      const label = above.map((word) => word.text).join(" ");
      const joined = `${label}${/[:?]$/.test(label) ? "" : ":"} ${text}`;
      return above.slice(0, 1).map((word) => ({ ...word, ...around(above), text: joined }));
    }
    const firstLine = { ...rect, bottom: rect.top + Math.min(heightOf(rect), 28) };
    const label = labelOf(firstLine, words);
    const { size = 10, baseline = middleOf(firstLine) + 3, order = Infinity } = label ?? {};
    const right = rect.left + Math.min(widthOf(rect), 0.5 * size * text.length);
    const [top, bottom] = [baseline - 0.8 * size, baseline + 0.2 * size];
    return [{ left: rect.left, top, right, bottom, text, size, baseline, order, bold: false }];
  });
  return [...words.filter((word) => !covered.has(word)), ...values];
}

/** The words just over a field that has none beside it. A column of fields has a header instead. */
function labelAbove(field: Rect, words: readonly Word[], fields: readonly Rect[]): Word[] {
  const isBeside = (word: Word) => word.baseline > field.top + 2 && middleOf(word) < field.bottom;
  if (words.some((word) => isBeside(word) && /[\p{L}\p{N}]/u.test(word.text))) return [];
  const isNextRow = (other: Rect) =>
    Math.abs(other.left - field.left) < 2 && Math.abs(other.top - field.bottom) < 6;
  if (fields.some(isNextRow)) return [];
  const over = words.filter(
    (word) =>
      word.baseline <= field.top + 2 &&
      word.baseline > field.top - 1.2 * word.size &&
      word.right > field.left - 2 * word.size,
  );
  const [label = []] = runsOf(
    over.sort((a, b) => a.left - b.left),
    (word, before) => word.left - before.right < word.size,
  );
  const [first] = label;
  return first && Math.abs(first.left - field.left) < 1.5 * first.size ? label : [];
}
