import type { Result } from "#contracts";
import { sendableOf, type Block } from "./blocks.ts";
import {
  outlinesOf,
  SECTIONS,
  withColon,
  type Outline,
  type Reference,
  type Statement,
} from "./outline.ts";
import { cellTextOf, gridOf } from "./grid.ts";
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
    label && `**${escape(withColon(label))}**`,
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

const footnote = ({ number, source, place, quote, snapshot }: Reference) =>
  `[^${number}]: “${escape(quote)}” ${escape(source)}, ${escape(place)}. \`${snapshot}\``;

function written(block: Block): string {
  const row = (cells: readonly string[]) => `| ${cells.join(" | ")} |`;
  switch (block.type) {
    case "heading":
      return `${"#".repeat(block.level)} ${escape(block.text)}`;
    case "aside":
      return escape(block.text);
    case "paragraph":
      return block.statements.map(inline).join(" ");
    case "list":
      return block.statements.map(item).join("\n");
    case "table": {
      const head = [block.head.map(escape), block.head.map(() => "---")];
      return [...head, ...block.rows.map((cells) => cells.map(inline))].map(row).join("\n");
    }
  }
}

function blocksOf(
  { title, short, answer, sections, references, facts }: Outline,
  words: Words,
  h: string,
) {
  return [
    `${h} ${escape(title)}`,
    short && `**${escape(short.answer)}**`,
    short && escape(short.note),
    answer.map(inline).join(" "),
    facts.map(([name, value]) => `- **${name}:** ${escape(value)}`).join("\n"),
    ...SECTIONS.filter((name) => sections[name].length > 0).flatMap((name) => [
      `${h}# ${words.heading[name]}`,
      sections[name].map(item).join("\n"),
    ]),
    ...references.map(footnote),
  ];
}

function tableOf(results: readonly Result[], outlines: readonly Outline[], words: Words) {
  const grid = gridOf(results);
  if (!grid) return undefined;
  function cellOf(place = -1) {
    const markers = new Set(outlines[place]?.answer.flatMap((statement) => statement.markers));
    return (
      escape(cellTextOf(results[place], words)) +
      [...markers].map((number) => `[^${number}]`).join("")
    );
  }
  const head = [words.brief.document, ...grid.questions].map(escape);
  const lines = grid.lines.map(({ document, cells }) => [
    escape(document),
    ...cells.map((place) => cellOf(place)),
  ]);
  return [head, head.map(() => "---"), ...lines]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

export function toMarkdown(results: readonly Result[], words: Words): string {
  if (results.some(({ sections }) => sections)) {
    const { blocks, references } = sendableOf(results, words);
    return `${[...blocks.map(written), ...references.map(footnote)].join("\n\n")}\n`;
  }
  const many = results.length > 1;
  const outlines = outlinesOf(results, words);
  const blocks = outlines.flatMap((one) => blocksOf(one, words, many ? "##" : "#"));
  return `${[many && `# ${words.heading.checklist}`, tableOf(results, outlines, words), ...blocks].filter(Boolean).join("\n\n")}\n`;
}
