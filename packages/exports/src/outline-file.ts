// A report's outline as Markdown that a person can edit: `#`, `##`, listed questions and tables.
import type { Outline } from "#contracts";

const cellsOf = (line: string) =>
  line
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.replaceAll("\\|", "|").trim());

function tableOf([head = [], ...rows]: string[][]) {
  const [corner = "", ...headings] = head;
  const columns = headings.map((text) => {
    const [, heading = text, question = text] = /^(.+?): (.+)$/.exec(text) ?? [];
    return { heading, question };
  });
  return { corner, columns, rows: rows.flatMap(([label]) => label || []) };
}

/** What the text says, for `Outline` to check. Throws an `Error` that names a line out of place. */
export function readOutline(text: string) {
  let title: string | undefined;
  const sections: { heading: string; questions: string[]; rows: string[][] }[] = [];
  let continues = false;
  const lines = text
    .replace(/<!--.*?-->/gs, (comment) => comment.replace(/[^\n]/g, ""))
    .split("\n");
  for (const [index, line] of lines.map((one) => one.trim()).entries()) {
    const [, marks, heading = ""] = /^(#+)\s*(.*?)(?:\s+#+)?$/.exec(line) ?? [];
    const item = /^(?:[-*+•]|\d+[.)])\s+(?:\[[ x]\] )?(.*)$/.exec(line)?.[1];
    const section = sections.at(-1);
    const wrong = (why: string) => new Error(`Line ${index + 1} ${why}`);
    if (!line || /^[-|: *_]+$/.test(line)) continues = false;
    else if (marks === "#" && title === undefined) title = heading;
    else if (marks === "##") sections.push({ heading, questions: [], rows: [] });
    else if (marks) throw wrong("is neither the one title (#) nor a section (##).");
    else if (!section) throw wrong("is not under a section. Start one with ##.");
    else if (line.startsWith("|")) section.rows.push(cellsOf(line));
    else if (item === undefined && continues)
      section.questions.push(`${section.questions.pop()} ${line}`);
    else section.questions.push(item ?? line);
    if (line) continues = !marks && !line.startsWith("|") && !/[?]$|^[-: *_]+$/.test(line);
  }
  if (title === undefined)
    throw new Error("It has no title. Start it with a line such as # Title.");
  return {
    title,
    sections: sections.map(({ rows, ...section }) => ({
      ...section,
      ...(rows.length > 0 && { table: tableOf(rows) }),
    })),
  };
}

const oneLine = (text: string) => text.replace(/\s+/g, " ");
const rowOf = (cells: readonly string[]) =>
  `| ${cells.map((cell) => oneLine(cell).replaceAll("|", "\\|")).join(" | ")} |`;

export function writeOutline({ title, sections }: Outline): string {
  const blocks = sections.flatMap(({ heading, questions, table }) => {
    const head = table && [
      table.corner,
      ...table.columns.map((one) => `${one.heading}: ${one.question}`),
    ];
    const rows = head && [head, head.map(() => "---"), ...table.rows.map((label) => [label])];
    return [
      `## ${oneLine(heading)}`,
      rows?.map(rowOf).join("\n"),
      questions.map((question) => `- ${oneLine(question)}`).join("\n"),
    ];
  });
  return `${[`# ${oneLine(title)}`, ...blocks].filter(Boolean).join("\n\n")}\n`;
}
