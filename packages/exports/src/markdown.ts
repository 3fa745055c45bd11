import type { Result } from "#contracts";
import { outlinesOf, SECTIONS, type Outline, type Statement } from "./outline.ts";
import type { Words } from "./words.ts";

/** Covers CommonMark, and GitHub's tables, mathematics and bare links. */
const escape = (text: string) =>
  text
    .replace(/[\\`*_[\]{}|~^$#]|^[-+=:]|(?<=^\d+)[.)](?= |$)|:(?=\/\/)|(?<=www)\./gi, "\\$&")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");

function inline({ label, text, markers, note }: Statement): string {
  const marks = markers.map((number) => `[^${number}]`).join("");
  const parts = [
    label && `**${escape(label)}:**`,
    escape(text),
    marks,
    note && `— ${escape(note)}`,
  ];
  return parts.filter(Boolean).join(" ");
}

const item = (statement: Statement) =>
  [`- ${inline(statement)}`, ...(statement.sides ?? []).map((side) => `  - ${inline(side)}`)].join(
    "\n",
  );

function blocksOf(
  { title, answer, sections, references, facts }: Outline,
  words: Words,
  h: string,
) {
  return [
    `${h} ${escape(title)}`,
    answer.map(inline).join(" "),
    facts.map(([name, value]) => `- **${name}:** ${escape(value)}`).join("\n"),
    ...SECTIONS.filter((name) => sections[name].length > 0).flatMap((name) => [
      `${h}# ${words.heading[name]}`,
      sections[name].map(item).join("\n"),
    ]),
    ...references.map(
      ({ number, source, place, quote, snapshot }) =>
        `[^${number}]: “${escape(quote)}” ${escape(source)}, ${escape(place)}. \`${snapshot}\``,
    ),
  ];
}

export function toMarkdown(results: readonly Result[], words: Words): string {
  const many = results.length > 1;
  const blocks = outlinesOf(results, words).flatMap((one) =>
    blocksOf(one, words, many ? "##" : "#"),
  );
  return `${[many && `# ${words.heading.checklist}`, ...blocks].filter(Boolean).join("\n\n")}\n`;
}
