import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { unknownFormat, type Format } from "#contracts";
import { decodeText, systemCodeOf } from "#runtime";
import { single, unread, wholeOf, type Contents } from "./contents.ts";
import { MAX_DEPTH, TooDeep } from "./markup/tree.ts";

export interface Input {
  readonly format: Format;
  readonly bytes: Uint8Array;
  /** From a Content-Type header. */
  readonly charset?: string | undefined;
}

/** How many of a file's pages have been read. */
export interface Progress {
  readonly done: number;
  readonly total: number;
}

type BinaryReader = (
  bytes: Buffer,
  onPage: (done: number, total: number) => void,
) => Contents | Promise<Contents>;

// Each parser is loaded when it is first needed, because together they take a second.
const BINARY = {
  pdf: async () => (await import("./pdf.ts")).readPdf,
  image: async () => (await import("./image.ts")).readImage,
  docx: async () => (await import("./office/docx.ts")).readDocx,
  xlsx: async () => (await import("./office/xlsx.ts")).readXlsx,
  pptx: async () => (await import("./office/pptx.ts")).readPptx,
  odt: async () => (await import("./office/odt.ts")).readOdt,
  eml: async (): Promise<BinaryReader> => {
    const { readEmail } = await import("./email.ts");
    return (bytes, onPage) =>
      readEmail(bytes, (file) => readContents(file, ({ done, total }) => onPage(done, total)));
  },
};
const isBinary = (format: Format): format is keyof typeof BINARY => format in BINARY;

const readPlain = (text: string) => single({ title: "", text, sections: wholeOf(text) });
const TEXTUAL = {
  html: async () => (await import("./html.ts")).readHtml,
  csv: async () => (await import("./csv.ts")).readCsv,
  markdown: async () => (await import("./markdown.ts")).readMarkdown,
  jsonl: async () => (await import("./json-lines.ts")).readJsonLines,
  text: async () => (await import("./plain-text.ts")).readPlainText,
  code: async () => readPlain,
};

/** Office keeps an encrypted file, like its formats from before 2007, in this container. */
const COMPOUND_FILE = "d0cf11e0a1b11ae1";

/** Whatever is wrong with the bytes comes back as a reason. Only a broken installation throws. */
export async function readContents(
  input: Input,
  onProgress: (progress: Progress) => void = () => {},
): Promise<Contents> {
  const { format } = input;
  const bytes = Buffer.from(input.bytes.buffer, input.bytes.byteOffset, input.bytes.length);
  if (isBinary(format)) {
    if (bytes.toString("hex", 0, 8) === COMPOUND_FILE) {
      if (format === "eml") return unread(unknownFormat("a.msg"));
      return unread(
        "It is encrypted with a password, or in an old Office format. " +
          `Save it as ${format.toUpperCase()} without a password.`,
      );
    }
    const read: BinaryReader = await BINARY[format]();
    return orDamaged(format, () => read(bytes, (done, total) => onProgress({ done, total })));
  }

  const text = await textOf(input);
  if (text.includes("\0")) return unread("It is not text. If it should be, save it as UTF-8.");
  if (!text.trim()) return { status: "read", documents: [] };
  const read = await TEXTUAL[format]();
  const contents = await orDamaged(format, () => read(text));
  const isGarbled = contents.documents.some((document) => document.text.includes("\uFFFD"));
  const garbled = text.indexOf("\uFFFD");
  // Valid UTF-8 may hold U+FFFD itself, and saving it again would change nothing.
  if (!isGarbled || garbled < 0 || isUtf8(bytes) || contents.status !== "read") return contents;
  const line = text.slice(0, garbled).split("\n").length;
  const reason = `Line ${line} has characters that are not UTF-8. Save the file as UTF-8.`;
  return { ...contents, status: "partial", reason };
}

/** The package has no types. */
type Sniffer = (bytes: Uint8Array, options: object) => string;

async function textOf({ format, bytes, charset }: Input): Promise<string> {
  const declared =
    format === "html"
      ? (createRequire(import.meta.url)("html-encoding-sniffer") as Sniffer)(bytes, {
          transportLayerEncodingLabel: charset,
          defaultEncoding: "UTF-8",
        })
      : charset;
  // Excel saves "CSV" in Windows-1252, and "CSV UTF-8" in UTF-8.
  const detected =
    format === "csv" &&
    (await import("jschardet")).detect(bytes, { detectEncodings: ["UTF-8", "windows-1252"] });
  const label = declared ?? (detected && detected.encoding);
  const encoding = label && normalizeEncoding(label);
  return encoding ? legacyHookDecode(bytes, encoding).replace(/\r\n?/g, "\n") : decodeText(bytes);
}

async function orDamaged(format: Format, read: () => Contents | Promise<Contents>) {
  try {
    return await read();
  } catch (error) {
    if (String(systemCodeOf(error)).endsWith("MODULE_NOT_FOUND")) throw error;
    if (error instanceof TooDeep) {
      return unread(`Its elements are nested over ${MAX_DEPTH} deep. Print it to PDF.`);
    }
    // A parser's own message may quote the document, so it is not passed on.
    return unread(
      `It is corrupt, or is not really ${format === "image" ? "PNG or JPEG" : format.toUpperCase()}. ` +
        "Check that it opens, and save or download it again.",
    );
  }
}
