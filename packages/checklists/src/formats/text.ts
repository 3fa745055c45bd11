// A text file's characters, and the way back to bytes that its program will open.
import {
  getBOMEncoding,
  legacyHookDecode,
  normalizeEncoding,
} from "@exodus/bytes/encoding-lite.js";
import { detect } from "jschardet";
import { invalid } from "#runtime";

export function textOf(bytes: Buffer, path: string, isCsv: boolean) {
  // Excel saves "CSV" in Windows-1252, and "CSV UTF-8" in UTF-8.
  const detected = isCsv && detect(bytes, { detectEncodings: ["UTF-8", "windows-1252"] }).encoding;
  const marked = getBOMEncoding(bytes);
  const encoding = marked ?? (detected ? normalizeEncoding(detected) : null) ?? "utf-8";
  const text = legacyHookDecode(bytes, encoding);
  const garbled = text.split("\n").findIndex((line) => /[\uFFFD\0]/.test(line));
  if (garbled >= 0) {
    throw invalid(
      `Line ${garbled + 1} of ${path} is not UTF-8 text. Save the file as UTF-8 ("CSV UTF-8" in Excel).`,
    );
  }
  // Answers may have letters that Windows-1252 lacks. The mark tells Excel that this is Unicode.
  const mark = marked || encoding !== "utf-8" ? "\uFEFF" : "";
  const unit = encoding.startsWith("utf-16") ? "utf16le" : "utf8";
  return { text, encode: (filled: string) => Buffer.from(mark + filled, unit) };
}
