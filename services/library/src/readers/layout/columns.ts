// Cuts a page into the regions that are read one after another, each from top to bottom.
import { phraseOf, type Phrase } from "./lines.ts";
import { around, groupsOf, isAcross, quantile, runsOf, shareOf, widthOf } from "./page.ts";
import type { Rect } from "./page.ts";
import type { Table } from "./table.ts";
import { isFigure, startsSmall } from "./wording.ts";

export type Part = Phrase | Table;

const MIN_COLUMN_LINES = 3;
const MIN_PROSE_WORDS = 4;

export const isPhrase = (part: Part) => "words" in part;

export function regionsOf(unsorted: readonly Part[], rules: readonly Rect[]): Part[][] {
  const parts = unsorted.toSorted((a, b) => a.top - b.top);
  const phrases = parts.filter(isPhrase);
  if (phrases.filter(isLong).length < MIN_COLUMN_LINES) return [parts];
  const margin = around(parts).left;
  const starts = [...groupsOf(phrases, ({ left }) => Math.round(left / 3)).values()]
    .filter((group) => group.length >= 2)
    .map((group) => around(group).left - 2);
  // The second column may have no straight edge, if it holds a table or centred lines.
  const ends = [...groupsOf(phrases.filter(isLong), ({ left }) => Math.round(left / 3)).values()]
    .filter((group) => group.length >= 2 * MIN_COLUMN_LINES)
    .map((group) => around(group).right + 2);
  const [best] = [...starts, ...ends]
    .filter((x) => x > margin + 50)
    .flatMap((x) => bandsAt(parts, x).map((band) => ({ x, band })))
    .filter(({ x, band }) => isTwoColumns(band, x, rules))
    .sort((a, b) => b.band.length - a.band.length);
  if (!best) return [parts];
  const inBand = new Set(best.band);
  const { top } = around(best.band);
  const rest = parts.filter((part) => !inBand.has(part));
  return [
    rest.filter((part) => part.top < top),
    ...sidesOf(best.band, best.x),
    rest.filter((part) => part.top >= top),
  ].flatMap((region) => (region.length > 0 ? regionsOf(region, rules) : []));
}

const isLong = ({ words }: Phrase) => words.length >= MIN_PROSE_WORDS;

const sidesOf = <Item extends Rect>(band: readonly Item[], x: number): [Item[], Item[]] => [
  band.filter(({ left }) => left < x),
  band.filter(({ left }) => left >= x),
];

/** The stretches of the page in which nothing crosses an upright line. */
function bandsAt(parts: readonly Part[], x: number): Part[][] {
  const crosses = (part: Part) => part.left < x && part.right > x;
  return runsOf(parts, (part, before) => !crosses(part) && !crosses(before))
    .filter((band) => band.length > MIN_COLUMN_LINES && band.some(({ left }) => left >= x))
    .map((band) => {
      // A wide table, or the end of a wide paragraph, may chance to have a gap there too.
      const slabs = slabsOf(band);
      const isColumns = (slab: Part[]) => sidesOf(slab, x).every((side) => side.length > 0);
      const isText = (slab: Part[]) =>
        sidesOf(slab, x).some(
          (side) => shareOf(side, (part) => !isPhrase(part) || isLong(part)) > 0.5,
        );
      const first = slabs.findIndex(
        (slab) => isColumns(slab) && (slab.length === 2 || isText(slab)),
      );
      const last = slabs.findLastIndex((slab) => slab.length > 1 && isText(slab));
      return first < 0 ? [] : slabs.slice(first, last + 1).flat();
    });
}

/** Cuts parts wherever a blank runs across all of them. */
function slabsOf<Item extends Part>(parts: readonly Item[]): Item[][] {
  let bottom = -Infinity;
  return runsOf(parts, (part, before) => {
    bottom = Math.max(bottom, before.bottom);
    return part.top - bottom < 0.9 * part.size;
  });
}

function isTwoColumns(band: readonly Part[], x: number, rules: readonly Rect[]): boolean {
  const sides = sidesOf(band, x);
  if (sides.some((side) => side.length === 0)) return false;
  const [left, right] = [sides[0].filter(isPhrase), sides[1].filter(isPhrase)];
  const [leftLines, rightLines] = [rowsOf(left), rowsOf(right)];
  const prose = [
    proseIn(leftLines.flatMap((row) => row.at(-1) ?? [])),
    proseIn(rightLines.flatMap((row) => row[0] ?? [])),
  ];
  const most = Math.max(...prose);
  // Figures with no labels of their own belong to the labels beside them, however long those are.
  const isBare = ([first]: Phrase[]) => first?.words.every(({ text }) => isFigure(text));
  const isLabelled = shareOf(rightLines, isBare) > 0.7 && leftLines.length < 4 * rightLines.length;
  if (most === 0 || isLabelled) return false;
  const [narrow = 0, wide = 0] = sides.map((side) => widthOf(around(side))).sort((a, b) => a - b);
  const { top, bottom } = around(band);
  const parting = rules.filter(
    (rule) =>
      isAcross(rule) &&
      rule.left < x - 20 &&
      rule.right > x + 20 &&
      rule.top > top &&
      rule.top < bottom,
  );
  if (parting.length >= 2) return false;

  // A table is drawn row by row, and columns one after the other.
  const drawn = [...left, ...right].sort(
    (a, b) => (a.words[0]?.order ?? 0) - (b.words[0]?.order ?? 0),
  );
  const turns = runsOf(drawn, (phrase, before) => phrase.left < x === before.left < x).length;
  const isEven = narrow > 0.7 * wide;
  if (Math.min(...prose) > 0) return (isEven && turns <= 3) || !startsInStep(leftLines, rightLines);
  if (startsInStep(leftLines, rightLines)) return false;
  // Labels or figures beside text stand on its lines, and are far fewer or far narrower.
  const [text, other] = prose[0] ? [left, right] : [right, left];
  const isLevel = (phrase: Phrase) =>
    text.some((line) => Math.abs(line.baseline - phrase.baseline) < 1);
  const isApart = other.length === 0 || (other.length > 2 && shareOf(other, isLevel) < 0.5);
  return most > MIN_COLUMN_LINES && (isApart || (turns <= 3 && narrow > 0.4 * wide));
}

const rowsOf = (phrases: readonly Phrase[]) =>
  runsOf(
    phrases,
    (phrase, _, [first]) => Math.abs(phrase.baseline - first.baseline) < 0.4 * phrase.size,
  ).map((row) => row.sort((a, b) => a.left - b.left));

/** How many lines are of sentences that run on from line to line, or 0 if too few are. */
function proseIn(lines: readonly Phrase[]): number {
  const long = lines.filter(
    (line) => isLong(line) && shareOf(line.words, ({ text }) => isFigure(text)) < 0.5,
  );
  const full = 0.7 * quantile(long.map(widthOf), 0.8);
  const runOn = lines.filter((line, at) => {
    const before = lines[at - 1];
    return before && startsSmall(line.text) && isLong(before) && widthOf(before) > full;
  });
  const isProse = long.length >= Math.max(MIN_COLUMN_LINES, 0.35 * lines.length);
  return isProse && runOn.length >= long.length / 4 ? long.length : 0;
}

/** Whether the two sides begin their paragraphs together, as the rows of a table do. */
function startsInStep(left: readonly Phrase[][], right: readonly Phrase[][]): boolean {
  const startsOf = (rows: readonly Phrase[][]) => {
    const lines = rows.map((row) => phraseOf(row.flatMap(({ words }) => words)));
    const steps = lines.map(
      (line, at) => line.baseline - (lines[at - 1]?.baseline ?? line.baseline),
    );
    return lines.filter(
      (line, at) =>
        (steps[at] ?? 0) > Math.max(1.25 * quantile(steps.slice(1), 0.1), 1.4 * line.size),
    );
  };
  const [a, b] = [startsOf(left), startsOf(right)];
  const shared = a.filter((line) =>
    b.some((other) => Math.abs(other.baseline - line.baseline) < 2),
  );
  return shared.length >= 2 && shared.length >= 0.7 * Math.max(a.length, b.length);
}
