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
import { WORDS, type Language, type Words } from "./words.ts";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

const STYLE = `
:root { color-scheme: light dark; --soft: #5b6461; --line: #d9dcd6; --link: #1d5c55; --mark: #fff0b8 }
@media screen and (prefers-color-scheme: dark) {
  :root { --soft: #a3ada9; --line: #363d3b; --link: #7fd1c3; --mark: #4a3f12 }
}
body { max-width: 46rem; margin: 3rem auto; padding: 0 1.25rem; font: 1rem/1.55 system-ui, sans-serif; overflow-wrap: anywhere }
h1, h2 { line-height: 1.25 } h1 { font-size: 1.6rem } h2 { font-size: 1.25rem }
.label { margin: 1.5rem 0 .25rem; font-size: .8rem; letter-spacing: .04em; text-transform: uppercase; color: var(--soft) }
a { color: var(--link); text-decoration: none } a:hover { text-decoration: underline }
.answer, q { font-family: Charter, Georgia, serif } .answer { font-size: 1.15rem }
.marker { font: .75rem system-ui, sans-serif; vertical-align: super; white-space: nowrap }
article + article, table + article { margin-top: 2.5rem; padding-top: 1rem; border-top: 1px solid var(--line) }
ul, ol { margin: 0; padding-left: 1.6rem } li { margin: .4rem 0; break-inside: avoid } li:target { background: var(--mark) }
small, dl { color: var(--soft); font-size: .85rem } small { display: block } code { font-size: .75rem }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1rem; margin-top: 1.5rem } dd { margin: 0 }
table { width: 100%; border-collapse: collapse } th, td { padding: .4rem 1rem .4rem 0; text-align: left; border-top: 1px solid var(--line) }
td + td { white-space: nowrap } .report td { white-space: normal; vertical-align: top; font-size: .9rem; overflow-wrap: normal }
.report { overflow-x: auto } .report h2 { margin-top: 2rem }
body:has(.grid) { max-width: none } .grid { overflow: auto; margin-bottom: 3rem } .grid ~ article { max-width: 46rem }
.grid :is(th, td) { min-width: 9rem; white-space: normal; vertical-align: top }
`;

const escape = (text: string) => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

const each = <T>(values: readonly T[], render: (value: T, index: number) => string) =>
  values.map(render).join("\n");

function inline({ label, text, markers, note, sides }: Statement): string {
  return [
    label && `<b>${escape(withColon(label))}</b> `,
    escape(text),
    ...markers.map((number) => `<a class="marker" href="#ref-${number}">[${number}]</a>`),
    note && `<small>${escape(note)}</small>`,
    sides && list(sides),
  ].join("");
}

const list = (items: readonly Statement[]) =>
  `<ul>${each(items, (s) => `<li>${inline(s)}</li>`)}</ul>`;

const reference = ({ number, quote, source, place, snapshot }: Reference) =>
  `<li id="ref-${number}" value="${number}"><q>${escape(quote)}</q>` +
  `<small>${escape(source)}, ${escape(place)}<br><code>${escape(snapshot)}</code></small></li>`;

function article(outline: Outline, index: number, { heading }: Words, level: number): string {
  const { title, short, answer, sections, references, facts } = outline;
  const label = (text: string) => `<h${level + 1} class="label">${text}</h${level + 1}>`;
  return [
    `<article id="run-${index}"><h${level}>${escape(title)}</h${level}>`,
    short &&
      `<p class="answer"><b>${escape(short.answer)}</b><small>${escape(short.note)}</small></p>`,
    answer.length > 0 && `<p class="answer">${each(answer, inline)}</p>`,
    ...SECTIONS.map(
      (name) => sections[name].length > 0 && label(heading[name]) + list(sections[name]),
    ),
    references.length > 0 && `${label(heading.references)}<ol>${each(references, reference)}</ol>`,
    `<dl>${each(facts, ([name, value]) => `<dt>${name}</dt><dd>${escape(value)}</dd>`)}</dl></article>`,
  ]
    .filter(Boolean)
    .join("\n");
}

function written(block: Block): string {
  switch (block.type) {
    case "heading":
      return `<h${block.level}>${escape(block.text)}</h${block.level}>`;
    case "aside":
      return `<p><small>${escape(block.text)}</small></p>`;
    case "paragraph":
      return `<p>${each(block.statements, inline)}</p>`;
    case "list":
      return list(block.statements);
    case "table": {
      const head = each(block.head, (text) => `<th scope="col">${escape(text)}</th>`);
      const rows = each(
        block.rows,
        (cells) => `<tr>${each(cells, (cell) => `<td>${inline(cell)}</td>`)}</tr>`,
      );
      return `<table><tr>${head}</tr>${rows}</table>`;
    }
  }
}

function reportOf(results: readonly Result[], words: Words): string {
  const { blocks, references } = sendableOf(results, words);
  const notes = `<h2>${words.heading.references}</h2><ol>${each(references, reference)}</ol>`;
  return `<article class="report">${each(blocks, written)}${references.length > 0 ? notes : ""}</article>`;
}

function tableOf(results: readonly Result[], words: Words) {
  const grid = gridOf(results);
  if (!grid) return undefined;
  const cellOf = (place = -1) =>
    `<td><a href="#run-${place}">${escape(cellTextOf(results[place], words))}</a></td>`;
  const head = each(
    [words.brief.document, ...grid.questions],
    (title) => `<th>${escape(title)}</th>`,
  );
  const lines = each(
    grid.lines,
    ({ document, cells }) =>
      `<tr><th>${escape(document)}</th>${each(cells, (place) => cellOf(place))}</tr>`,
  );
  return `<h1>${words.brief.grid}</h1><div class="grid"><table><tr>${head}</tr>${lines}</table></div>`;
}

/** One file, with no script and nothing to load. */
export function toHtml(results: readonly Result[], language: Language): string {
  const words = WORDS[language];
  const { checklist, question, status } = words.heading;
  const outlines = outlinesOf(results, words);
  const many = results.length > 1;
  const row = (outline: Outline, index: number) =>
    `<tr><td><a href="#run-${index}">${escape(outline.title)}</a></td>` +
    `<td>${escape(outline.short?.answer ?? outline.status)}</td></tr>`;
  const contents = `<h1>${checklist}</h1>
<table><tr><th>${question}</th><th>${status}</th></tr>${each(outlines, row)}</table>`;
  const articles = each(outlines, (outline, index) => article(outline, index, words, many ? 2 : 1));
  return `<!doctype html>
<html lang="${language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${many ? checklist : escape(outlines[0]?.title ?? "")}</title>
<style>${STYLE}</style>
</head>
<body>
${outlines.some(({ report }) => report) ? reportOf(results, words) : `${tableOf(results, words) ?? (many ? contents : "")}\n${articles}`}
</body>
</html>
`;
}
