// Results as one document of headings, paragraphs, lists and tables, for the formats that people send.
import type { Result } from "#contracts";
import { outlinesOf, SECTIONS, type Outline, type Reference, type Statement } from "./outline.ts";
import type { Words } from "./words.ts";

export type Block =
  | { readonly type: "heading"; readonly level: 1 | 2 | 3; readonly text: string }
  | { readonly type: "paragraph" | "list"; readonly statements: readonly Statement[] }
  | { readonly type: "aside"; readonly text: string }
  | {
      readonly type: "table";
      readonly head: readonly string[];
      readonly rows: readonly (readonly Statement[])[];
    };

export interface Sendable {
  readonly title: string;
  readonly blocks: readonly Block[];
  readonly references: readonly Reference[];
}

const SENTENCES_A_PARAGRAPH = 5;

const plain = (text: string): Statement => ({ text, markers: [] });

function paragraphsOf(statements: readonly Statement[]): Block[] {
  const count = Math.ceil(statements.length / SENTENCES_A_PARAGRAPH);
  const edge = (n: number) => Math.round((n * statements.length) / count);
  return Array.from({ length: count }, (_, n) => ({
    type: "paragraph",
    statements: statements.slice(edge(n), edge(n + 1)),
  }));
}

function blocksOf(outline: Outline, { heading }: Words, top: 1 | 2): Block[] {
  const { title, report, sections, facts } = outline;
  const level = top === 1 ? 2 : 3;
  const titled = (text: string, blocks: readonly Block[]): Block[] =>
    blocks.length > 0 ? [{ type: "heading", level, text }, ...blocks] : [];
  const list = (statements: readonly Statement[]): Block[] =>
    statements.length > 0 ? [{ type: "list", statements }] : [];
  const about: Block = { type: "aside", text: facts.map((fact) => fact.join(": ")).join(" · ") };
  const opening: Block = { type: "heading", level: top, text: title };
  if (!report) {
    const lists = SECTIONS.flatMap((name) => titled(heading[name], list(sections[name])));
    const short = [outline.short?.answer, outline.short?.note].flatMap((text) =>
      text ? paragraphsOf([plain(text)]) : [],
    );
    return [opening, ...short, ...paragraphsOf(outline.answer), ...lists, about];
  }
  const written = report.sections.flatMap(({ heading: text, table, isList, sentences }) =>
    titled(text, [
      ...(table ? [{ type: "table", ...table } as const] : []),
      ...(isList ? list(sentences) : paragraphsOf(sentences)),
    ]),
  );
  return [
    opening,
    ...(report.date ? [{ type: "aside", text: report.date } as const] : []),
    ...paragraphsOf(report.changed ? [plain(report.changed)] : []),
    ...titled(heading.summary, paragraphsOf(report.summary)),
    ...written,
    ...titled(heading.conflicts, list(sections.conflicts)),
    ...titled(heading.reviewed, list(sections.reviewed)),
    ...titled(heading.notFound, list(report.missing)),
    ...titled(heading.rejected, list(report.leftOut)),
    ...titled(heading.sources, list(report.sources.map(plain))),
    about,
  ];
}

export function sendableOf(results: readonly Result[], words: Words): Sendable {
  const outlines = outlinesOf(results, words);
  const many = outlines.length > 1;
  const title = many ? words.heading.checklist : (outlines[0]?.title ?? "");
  return {
    title,
    blocks: [
      ...(many ? [{ type: "heading", level: 1, text: title } as const] : []),
      ...outlines.flatMap((outline) => blocksOf(outline, words, many ? 2 : 1)),
    ],
    references: outlines.flatMap(({ references }) => references),
  };
}
