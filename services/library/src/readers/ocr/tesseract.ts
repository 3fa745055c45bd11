// Tesseract, compiled to WebAssembly, with its models for English and Spanish.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { gunzipSync } from "node:zlib";
import type { Bitmap } from "./bitmap.ts";

const LANGUAGES = ["eng", "spa"];
const LSTM_ONLY = 1;
/** Tesseract's own search for columns drops lone cells, so the layout is left to `layout/`. */
const ONE_BLOCK = "6";

interface Corners {
  readonly x0: number;
  readonly y0: number;
  readonly x1: number;
  readonly y1: number;
}

/** In pixels. A confidence is from 0 to 100. */
export interface RecognisedLine {
  readonly baseline: Corners;
  readonly bbox: Corners;
  readonly rowAttributes: { readonly rowHeight: number; readonly descenders: number };
  readonly words: readonly { text: string; confidence: number; bbox: Corners }[];
}

/** The package has no types. */
interface Core {
  readonly FS: { writeFile(path: string, bytes: Uint8Array): void };
  readonly TessBaseAPI: new () => {
    Init(folder: null, languages: string, engine: number): number;
    SetVariable(name: string, value: string): void;
    SetImageFile(orientation: number, radians: number): number;
    Recognize(monitor: null): number;
    GetJSONText(): string;
    Clear(): void;
  };
}

// The engine is called directly. The tesseract.js wrapper would add a thread, and a way to download.
const require = createRequire(import.meta.url);
const load = require("tesseract.js-core/tesseract-core-simd-lstm") as (
  options: object,
) => Promise<Core>;
const core = await load({ print() {}, printErr() {} });
for (const code of LANGUAGES) {
  const path = require.resolve(`@tesseract.js-data/${code}/4.0.0_best_int/${code}.traineddata.gz`);
  core.FS.writeFile(`${code}.traineddata`, gunzipSync(readFileSync(path)));
}
const engine = new core.TessBaseAPI();
if (engine.Init(null, LANGUAGES.join("+"), LSTM_ONLY) !== 0) throw new Error("OCR did not start.");
engine.SetVariable("tessedit_pageseg_mode", ONE_BLOCK);
engine.SetVariable("user_defined_dpi", "300");

export function recognise({ width, height, pixels }: Bitmap): RecognisedLine[] {
  core.FS.writeFile(
    "/input",
    Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), pixels]),
  );
  engine.SetImageFile(1, 0);
  engine.Recognize(null);
  const { blocks } = JSON.parse(engine.GetJSONText()) as {
    blocks: { paragraphs: { lines: RecognisedLine[] }[] }[];
  };
  engine.Clear();
  return blocks.flatMap(({ paragraphs }) => paragraphs.flatMap(({ lines }) => lines));
}
