// PDFium passes over damage in silence. PDF.js is far slower, but says which page is damaged.
import { inflateSync } from "node:zlib";
import { systemCodeOf } from "#runtime";

const MAX_STREAM_BYTES = 16 * 2 ** 20;

/** Whether some compressed part of the file does not unpack. */
export function hasBrokenStream(bytes: Buffer): boolean {
  for (let at = bytes.indexOf("stream"); at >= 0; at = bytes.indexOf("stream", at + 1)) {
    const start = at + (bytes[at + 6] === 13 ? 8 : 7);
    const header = start + 2 <= bytes.length ? bytes.readUInt16BE(start) : 0;
    if ((header & 0x8f20) !== 0x0800 || header % 31 !== 0) continue;
    try {
      inflateSync(bytes.subarray(start), { maxOutputLength: MAX_STREAM_BYTES });
    } catch (error) {
      if (systemCodeOf(error) !== "ERR_BUFFER_TOO_LARGE") return true;
    }
  }
  return false;
}

export async function damagedAmong(bytes: Uint8Array, pages: readonly number[]): Promise<number[]> {
  if (pages.length === 0) return [];
  const { getDocumentProxy } = await import("unpdf");
  // PDF.js empties the array that it is given, so it gets a copy.
  const options = { stopAtErrors: true, verbosity: 0 };
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options).catch(() => undefined);
  if (!pdf) return [...pages];
  const damaged: number[] = [];
  for (const number of pages) {
    try {
      const page = await pdf.getPage(number);
      await page.getTextContent();
      page.cleanup();
    } catch {
      damaged.push(number);
    }
  }
  await pdf.loadingTask.destroy();
  return damaged;
}
