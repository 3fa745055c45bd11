// A document as numbered sections and tables.
import type { Passage, ReplyOf, GetOutline, ReadSection } from "#contracts";
import { clip, inOneMessage, invalid, oneLine } from "#runtime";
import { fold } from "#search";
import { passagesOf, type Member } from "./search-index.ts";

/** A longer section is given in parts, so that a small model can read each. */
const SECTION_CHARS = 6_000;
const READ_CHARS = 30_000;
const TITLE_CHARS = 100;

const sizeOf = (passages: readonly Passage[]) =>
  passages.reduce((sum, { start, end }) => sum + end - start, 0);

const tableOf = ({ structure }: Passage) =>
  JSON.stringify([structure?.table?.caption, structure?.table?.columns]);

function sectionsOf(member: Member) {
  const groups: [Passage, ...Passage[]][] = [];
  for (const passage of passagesOf(member)) {
    const open = groups.at(-1);
    const goesOn = open?.[0].heading === passage.heading && tableOf(open[0]) === tableOf(passage);
    if (goesOn && passage.end - open[0].start <= SECTION_CHARS) open.push(passage);
    else groups.push([passage]);
  }
  return groups.map((passages, index) => {
    const [{ heading, text, page, structure }] = passages;
    const table = structure?.table;
    const isNew = heading && heading !== groups[index - 1]?.[0].heading;
    // Where no new heading tells what a part is about, its first words must.
    const own = table ? (table.caption ?? table.columns.flat().join(", ")) : isNew ? "" : text;
    const rows = passages.reduce((sum, one) => sum + (one.structure?.table?.rows.length ?? 0), 0);
    const title = [heading, own].map((part) => clip(oneLine(part), TITLE_CHARS));
    return {
      passages,
      number: index + 1,
      title: title.filter(Boolean).join(": "),
      chars: sizeOf(passages),
      page,
      rows: table && rows,
    };
  });
}

export function outlineOf(member: Member): ReplyOf<typeof GetOutline> {
  const sections = sectionsOf(member).map(({ title, chars, page, rows }) => ({
    title,
    chars,
    page,
    rows,
  }));
  return { source: member.source, sections: inOneMessage(sections) };
}

export function readSection(member: Member, wanted = ""): ReplyOf<typeof ReadSection> {
  const all = sectionsOf(member);
  const number = /^\d+$/.test(wanted) ? Number(wanted) : undefined;
  // The outline's own line, as in "3. Termination", may be the title too.
  const titled = (words: string) => all.filter(({ title }) => fold(title).includes(fold(words)));
  const chosen =
    number === undefined
      ? ([wanted, wanted.replace(/^\d+\. /, "")].map(titled).find(({ length }) => length > 0) ?? [])
      : all.filter((section) => section.number === number);
  if (chosen.length === 0)
    throw invalid(`There is no such section. Give a number from 1 to ${all.length}.`);
  let room = READ_CHARS;
  const given = chosen.filter(({ chars }) => (room -= chars) >= 0);
  return {
    passages: given.flatMap(({ passages }) => passages),
    next: chosen[given.length]?.number,
  };
}
