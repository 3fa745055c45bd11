import PostalMime, { type Address, type Attachment, type Email } from "postal-mime";
import { formatOf, LIMITS, unknownFormat, type Format } from "#contracts";
import { clip, oneLine } from "#runtime";
import type { Block } from "./blocks.ts";
import { compose } from "./compose.ts";
import {
  headingOf,
  single,
  unread,
  type Contents,
  type Document,
  type PagedSection,
} from "./contents.ts";
import { readPlainText } from "./plain-text.ts";

/** How many messages may be attached inside one another. */
const MAX_FORWARDS = 5;
const MAX_LABEL_CHARS = 120;
/** Signatures, and copies of the message for other programs. */
const UNSEEN_TYPE = /(?:pkcs7|pgp)-signature|delivery-status/;
const EXTENSIONS = new Map([
  ["message/rfc822", ".eml"],
  ["application/pdf", ".pdf"],
  ["text/html", ".html"],
  ["text/csv", ".csv"],
]);

type ReadFile = (file: { format: Format; bytes: Uint8Array }) => Promise<Contents>;

/** A message and its attachments are one document. Each attachment is under its file's name. */
export async function readEmail(
  bytes: Uint8Array,
  readFile: ReadFile,
  forwards = 0,
): Promise<Contents> {
  const email = await PostalMime.parse(bytes, { forceRfc822Attachments: true });
  if (!email.from && !email.subject && !email.date) throw new Error("It has no headers.");
  const subject = oneLine(email.subject ?? "");
  const parts: [label: string, Document][] = [
    ["", compose([{ kind: "heading", level: 1, text: subject }, ...headersOf(email)])],
    ...(await bodyOf(email)).map((body): [string, Document] => [subject, body]),
  ];

  const read = async (name: string, { content }: Attachment): Promise<Contents> => {
    const format = formatOf(name);
    const file = typeof content === "string" ? Buffer.from(content) : new Uint8Array(content);
    if (!format) return unread(unknownFormat(name));
    if (format !== "eml") return readFile({ format, bytes: file });
    if (forwards >= MAX_FORWARDS)
      return unread("It is inside too many messages. Add it by itself.");
    return readEmail(file, readFile, forwards + 1).catch(() => unread("It is corrupt."));
  };
  const problems: string[] = [];
  for (const [index, attachment] of email.attachments
    .filter((one) => isAttached(one, email))
    .entries()) {
    const { filename, mimeType } = attachment;
    const extension =
      EXTENSIONS.get(mimeType) ??
      (mimeType.startsWith("text/") ? "" : `.${mimeType.split("/")[1]}`);
    const name = oneLine(filename ?? "") || `attachment-${index + 1}${extension}`;
    const { status, reason, documents } = await read(name, attachment);
    if (status !== "read") problems.push(`Attachment ${clip(name, MAX_LABEL_CHARS)}: ${reason}`);
    if (documents.length > 0) parts.push(["", compose([{ kind: "heading", text: name }])]);
    for (const document of documents) parts.push([name, document]);
  }
  return single(
    { title: headingOf(subject), ...joined(parts) },
    clip(problems.join(" "), LIMITS.reasonChars),
  );
}

/** A picture that the body shows, such as a logo, is no attachment. */
const isAttached = ({ mimeType, contentId }: Attachment, { html }: Email) =>
  !UNSEEN_TYPE.test(mimeType) &&
  !(
    mimeType.startsWith("image/") &&
    contentId &&
    html?.includes(`cid:${contentId.replace(/^<|>$/g, "")}`)
  );

function headersOf({ from, to = [], cc = [], headers }: Email): Block[] {
  const named = (people: Address[]): string =>
    people
      .map(({ name, address, group }) =>
        group ? named(group) : name ? `${name} <${address}>` : address,
      )
      .join(", ");
  // As it was written, since the day depends on the sender's time zone.
  const date = headers.find(({ key }) => key === "date")?.value;
  const lines = { From: named(from ? [from] : []), To: named(to), Cc: named(cc), Date: date };
  return Object.entries(lines).flatMap(([name, value]) =>
    value ? { kind: "paragraph", text: `${name}: ${value}` } : [],
  );
}

/** The HTML is what a person sees. The plain text beside it has lost its tables and struck words. */
async function bodyOf({ html, text = "" }: Email): Promise<readonly Document[]> {
  const blocks = html ? (await import("./html.ts")).htmlBlocks(html) : [];
  if (blocks.length > 0) return [compose(blocks)];
  // The marks of a quoted reply would stand inside its sentences.
  return readPlainText(
    text
      .replace(/\r\n?/g, "\n")
      .replace(/^(?:> ?)+/gm, "")
      .trim(),
  ).documents;
}

function joined(parts: readonly [label: string, Document][]) {
  let text = "";
  const sections: PagedSection[] = [];
  for (const [label, document] of parts) {
    if (!document.text) continue;
    if (text) text += "\n\n";
    for (const section of document.sections) sections.push(moved(section, text.length, label));
    // A message has no pages, so an attachment's are named in its sections.
    text += document.text.replaceAll("\f", "\n");
  }
  return { text, sections };
}

function moved(
  { page, marks = [], table, ...section }: PagedSection,
  by: number,
  label: string,
): PagedSection {
  const shifted = <Part extends { start: number; end: number }>(part: Part) => ({
    ...part,
    start: part.start + by,
    end: part.end + by,
  });
  const own = marks.length > 0 ? marks : [{ start: section.start, page }];
  return {
    ...shifted(section),
    heading: headingOf([label, section.heading].filter(Boolean).join(" > ")),
    marks: own.map(({ page: printedOn, section: above = [], ...mark }) => {
      const labels = [
        clip(label, MAX_LABEL_CHARS),
        printedOn ? `p. ${printedOn}` : "",
        ...above,
      ].filter(Boolean);
      return { ...mark, start: mark.start + by, ...(labels.length > 0 && { section: labels }) };
    }),
    ...(table && { table: { ...table, rows: table.rows.map(shifted) } }),
  };
}
