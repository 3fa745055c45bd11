// Clients share this table with the library, so that they send no file that it cannot read.

const EXTENSIONS = {
  pdf: "pdf",
  image: "png jpg jpeg",
  docx: "docx docm",
  xlsx: "xlsx xlsm",
  pptx: "pptx ppsx pptm",
  odt: "odt",
  eml: "eml",
  html: "html htm xhtml",
  csv: "csv tsv",
  markdown: "md markdown mdx",
  jsonl: "jsonl ndjson",
  text: "txt text rst adoc org tex log srt vtt",
  code:
    "c h cc cpp hpp cs go rs java kt scala swift dart js mjs cjs jsx ts mts cts tsx vue svelte " +
    "py rb php pl lua r jl ex exs erl hs ml clj zig sh bash zsh ps1 bat sql graphql proto tf " +
    "css scss json yaml yml toml xml ini cfg conf properties gradle cmake mk",
} as const;
export type Format = keyof typeof EXTENSIONS;

const FORMATS = new Map<string, Format>([
  ["", "text"],
  ...Object.entries(EXTENSIONS).flatMap(([format, extensions]) =>
    extensions.split(" ").map((extension) => [extension, format as Format] as const),
  ),
]);

const NEXT_STEPS: [extensions: RegExp, step: string][] = [
  [/^(doc|rtf|pages)$/, "Save it as DOCX or PDF."],
  [/^(xls|xlsb|ods|numbers)$/, "Save it as XLSX or CSV."],
  [/^(ppt|odp|key)$/, "Save it as PPTX or PDF."],
  [/^(msg|mbox)$/, "Save each message as EML."],
  [/^epub$/, "Export it as PDF."],
  [/^(tiff?|heic|webp|gif|bmp)$/, "If it shows text, save it as PNG, JPEG or PDF."],
  [/^(zip|tar|gz|tgz|7z|rar)$/, "Unpack it, and add the files."],
];

const extensionOf = (name: string) => /[^/]\.([^./]+)$/.exec(name)?.[1]?.toLowerCase() ?? "";

export const formatOf = (name: string) => FORMATS.get(extensionOf(name));

const PLAIN: readonly Format[] = ["csv", "markdown", "jsonl", "text", "code"];

/** Whether a file's size says little about how long it takes to read. */
export const isCostly = (format: Format | undefined) =>
  format !== undefined && !PLAIN.includes(format);

/** The cause and the next step, for a name that has no format. */
export function unknownFormat(name: string): string {
  const extension = extensionOf(name).slice(0, 20).toWellFormed();
  const step = NEXT_STEPS.find(([extensions]) => extensions.test(extension))?.[1];
  return `Cotejo cannot read .${extension} files. ${step ?? "Convert it to PDF, DOCX or text (.txt)."}`;
}

/** What a folder holds that nobody put there. Office keeps a `~$` file beside each open document. */
export const isHidden = (name: string) =>
  /^(\.|~\$|Thumbs\.db$|desktop\.ini$|__MACOSX$)/.test(name);
