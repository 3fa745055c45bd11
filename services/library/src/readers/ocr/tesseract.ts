// Tesseract, compiled to WebAssembly, with its models for English and Spanish.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { gunzipSync } from "node:zlib";
import type { Rect } from "../layout/page.ts";
import type { Bitmap } from "./bitmap.ts";

const LSTM_ONLY = 1;
const RAW_LINE = "13";
/** The white around a line, as a share of its height. */
const MARGIN = 0.2;

export type Language = "eng" | "spa";

export interface RecognisedWord {
  readonly text: string;
  /** From 0 to 100. */
  readonly confidence: number;
  readonly left: number;
  readonly right: number;
}

/** The package has no types. */
interface Core {
  readonly FS: { writeFile(path: string, bytes: Uint8Array): void };
  readonly TessBaseAPI: new () => {
    Init(folder: null, language: string, engine: number): number;
    SetVariable(name: string, value: string): void;
    SetImageFile(orientation: number, radians: number): number;
    Recognize(monitor: null): number;
    GetTSVText(page: number): string;
    Clear(): void;
  };
}

// The engine is called directly. The tesseract.js wrapper would add a thread, and a way to download.
const require = createRequire(import.meta.url);
const load = require("tesseract.js-core/tesseract-core-simd-lstm") as (
  options: object,
) => Promise<Core>;
const core = await load({ print() {}, printErr() {} });

function engineFor(language: Language) {
  const path = require.resolve(
    `@tesseract.js-data/${language}/4.0.0_best_int/${language}.traineddata.gz`,
  );
  core.FS.writeFile(`${language}.traineddata`, gunzipSync(readFileSync(path)));
  const engine = new core.TessBaseAPI();
  if (engine.Init(null, language, LSTM_ONLY) !== 0) throw new Error("OCR did not start.");
  engine.SetVariable("tessedit_pageseg_mode", RAW_LINE);
  engine.SetVariable("user_defined_dpi", "300");
  engine.SetVariable("invert_threshold", "0");
  return engine;
}
// One engine with both languages would read most words twice.
const engines = { eng: engineFor("eng"), spa: engineFor("spa") };

/** Reads one line of a page. */
export function recognise(page: Bitmap, line: Rect, language: Language): RecognisedWord[] {
  const margin = Math.ceil(MARGIN * (line.bottom - line.top));
  const [left, right] = [Math.max(0, line.left - 1), Math.min(page.width, line.right + 1)];
  const [top, bottom] = [Math.max(0, line.top - 1), Math.min(page.height, line.bottom + 1)];
  const [width, height] = [right - left + 2 * margin, bottom - top + 2 * margin];
  const pixels = new Uint8Array(width * height).fill(255);
  for (let y = top; y < bottom; y++) {
    const row = page.pixels.subarray(y * page.width + left, y * page.width + right);
    pixels.set(row, (y - top + margin) * width + margin);
  }
  core.FS.writeFile(
    "/input",
    Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), pixels]),
  );
  const engine = engines[language];
  engine.SetImageFile(1, 0);
  engine.Recognize(null);
  const rows = engine.GetTSVText(0).split("\n");
  engine.Clear();
  return rows.flatMap((row) => {
    const [x, , length, , confidence, text = ""] = row.split("\t").slice(6);
    const start = Math.max(line.left, left - margin + Number(x));
    const end = Math.min(line.right, left - margin + Number(x) + Number(length));
    return text.trim()
      ? { text: text.trim(), confidence: Number(confidence), left: start, right: end }
      : [];
  });
}
