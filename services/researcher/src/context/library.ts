// How a model is told which documents it has.
import type { Overview } from "#contracts";
import { oneLine, plural } from "#runtime";
import { tagged } from "./goal.ts";

/** With more documents than this, the first prompt has a summary. */
export const NAMED_DOCUMENTS = 40;
const EXAMPLES = 5;
const CHARS_PER_WORD = 6;

export const sizeOf = (chars: number) =>
  plural(Number(Math.ceil(chars / CHARS_PER_WORD).toPrecision(2)), "word");

export function lineOf({ source, title, date, chars, pages }: Overview["documents"][number]) {
  const size = pages ? plural(pages, "page") : sizeOf(chars);
  const facts = [title && `"${title}"`, date && `dated ${date}`, size].filter(Boolean);
  return oneLine(`- ${source} (${facts.join(", ")})`);
}

/** Every document if their lines fit in `bytes`, and else what they are like. */
export function describeLibrary(overview: Overview, bytes: number): string {
  const { documents, count, chars, groups, earliest, latest } = overview;
  if (count === 0) return "";
  const lines = documents.map(lineOf);
  const all = lines.join("\n");
  if (lines.length === count && Buffer.byteLength(all) <= bytes)
    return tagged("documents", `\n${all}\n`);
  const dated = earliest ? `, dated from ${earliest} to ${latest}` : "";
  const kinds = groups.map((group) => `${group.name} (${group.count})`).join(", ");
  const summary = `${plural(count, "document")} of ${sizeOf(chars)} in all${dated}: ${kinds}.`;
  const examples = lines.slice(0, EXAMPLES).filter((line) => (bytes -= line.length) >= 0);
  return tagged("documents", `\n${[`${summary} The first are:`, ...examples].join("\n")}\n`);
}
