// Takes running headers and footers, page numbers and line numbers off a page.
import { linesOf, type Line } from "./lines.ts";
import { quantile, runsOf, shareOf, type Page, type Word } from "./page.ts";
import { endsSentence, givesUnits, opensCaption, startsSmall } from "./wording.ts";

/** The share of a page's height, at its top and at its foot, in which running text can be. */
const MARGIN = 0.16;
const PAGE_NUMBER_MARGIN = 0.25;
const MAX_RUNNING_LINES = 4;
const MIN_NUMBERED_LINES = 4;
const PAGE_NUMBER =
  /^(?:(?:page|p[áa]g(?:ina|\.)?|p\.) ?\d+(?: ?(?:of|de|\/) ?\d+)?|[-–—[(]? ?(?:[A-Z]{1,2}-|\d\d? ?- ?)?(?:\d{1,3}|[ivx]{1,6}) ?[-–—\])]?|\d+ ?(?:of|de|\/) ?\d+)$/i;

export interface LinedPage extends Page {
  readonly lines: readonly Line[];
}

export function lined(page: Page): LinedPage {
  const lines = linesOf(page.words, page.rules);
  const numbers = lineNumbersOf(lines);
  if (numbers.size === 0) return { ...page, lines };
  const words = page.words.filter((word) => !numbers.has(word));
  return { ...page, words, lines: linesOf(words, page.rules) };
}

/** Numbers that count up in a margin of their own, beside sentences that pay them no heed. */
function lineNumbersOf(lines: readonly Line[]): Set<Word> {
  for (const end of [0, -1]) {
    const numbered = lines.flatMap((line) => {
      const word = line.words.at(end);
      return word && /^\d{1,4}$/.test(word.text) ? { line, word, value: Number(word.text) } : [];
    });
    const edge = quantile(numbered.map(({ word }) => word.right));
    const [run = []] = runsOf(
      numbered.filter(({ word }) => Math.abs(word.right - edge) < 1.5 * word.size),
      ({ value }, before) => [1, 5, 10].includes(value - before.value),
    ).sort((a, b) => b.length - a.length);
    const [first, last] = [run[0], run.at(-1)];
    if (!first || !last) continue;
    // Where only every fifth line has a number, the lines between two of them bear it out.
    const apart = lines.indexOf(last.line) - lines.indexOf(first.line);
    const countsLines = apart >= 5 && apart === last.value - first.value;
    if (run.length < MIN_NUMBERED_LINES && !countsLines) continue;
    const numbers = new Set(run.map(({ word }) => word));
    const beside = lines
      .slice(lines.indexOf(first.line), lines.indexOf(last.line) + 1)
      .map((line) => ({ line, rest: line.words.filter((word) => !numbers.has(word)) }))
      .filter(({ rest }) => rest.length > 0);
    const isClear = beside.every(({ rest }) =>
      rest.every((word) => (end === 0 ? word.left > edge : word.right < first.word.left)),
    );
    const runsOn = shareOf(beside, ({ rest }) => startsSmall(rest[0]?.text ?? "")) >= 0.25;
    const isText = shareOf(beside, ({ line }) => line.phrases.length <= 2) >= 0.7;
    // Pleading paper numbers its blank lines too, which no list or table does.
    const hasBlanks =
      run.filter(({ line }) => line.words.length === 1).length >= 3 && run.length >= 20;
    if (isClear && ((runsOn && isText) || hasBlanks)) return numbers;
  }
  return new Set();
}

/** The page without the lines at its top and foot that the pages around it repeat. */
export function withoutRunningText(page: LinedPage, others: readonly LinedPage[]): LinedPage {
  const bodySize = quantile(page.words.map(({ size }) => size));
  const isRunning = (line: Line, fromTop: boolean) => {
    const twins = others.filter((other) =>
      outerLines(other, fromTop).some(
        (twin) =>
          Math.abs(twin.baseline - line.baseline) < 1.5 * line.size &&
          repeats(line, twin, line.size > 1.1 * bodySize ? 0 : other.number - page.number),
      ),
    );
    // A title that later pages repeat is still the first page's title.
    const isTitle = fromTop && (line.bold || line.size > 1.1 * bodySize || givesUnits(line.text));
    if (opensCaption(line.text) && !twins.some(({ number }) => number < page.number)) return false;
    if (twins.some(({ number }) => !isTitle || number < page.number)) return true;
    const ends = [line.phrases[0], line.phrases.at(-1)];
    const isOutermost = line === page.lines.at(fromTop ? 0 : -1);
    const isNumbered = ends.some((phrase) => phrase && PAGE_NUMBER.test(phrase.text));
    const isFarOut = line.bottom < 0.09 * page.height || line.top > 0.91 * page.height;
    const isAlone = line.phrases.length === 1 && (isOutermost || /\p{L}{3}/u.test(line.text));
    return (
      isNumbered &&
      (line.size < 1.3 * bodySize || !fromTop) &&
      (isAlone || (isFarOut && isOutermost && line.phrases.length < 4))
    );
  };
  const running = new Set(
    [true, false].flatMap((fromTop) => {
      const outer = outerLines(page, fromTop);
      const firstOwn = outer.findIndex((line) => !isRunning(line, fromTop));
      // What is left of a group that is partly running text is a chapter's name or a date.
      return outer.filter(
        (line, at) =>
          firstOwn < 0 ||
          at < firstOwn ||
          (!fromTop && isRunning(line, fromTop)) ||
          PAGE_NUMBER.test(line.text),
      );
    }),
  );
  const foot = page.lines.at(-1);
  if (foot && foot.top > 0.93 * page.height && PAGE_NUMBER.test(foot.text)) running.add(foot);
  if (running.size === 0 || running.size === page.lines.length) return page;
  const lines = page.lines.filter((line) => !running.has(line));
  return { ...page, lines, words: lines.flatMap(({ words }) => words) };
}

/** The lines in a margin that a blank parts from the body, outermost first. */
function outerLines({ lines, height }: LinedPage, fromTop: boolean): Line[] {
  const count = MAX_RUNNING_LINES + 1;
  const inward = fromTop ? lines.slice(0, count) : lines.slice(-count).reverse();
  const last = inward.findLastIndex((line, at) => {
    const next = inward[at + 1];
    const margin =
      at === 0 && !fromTop && PAGE_NUMBER.test(line.text) ? PAGE_NUMBER_MARGIN : MARGIN;
    const isInMargin = fromTop ? line.bottom < margin * height : line.top > (1 - margin) * height;
    if (!next || !isInMargin) return false;
    const gap = fromTop ? next.top - line.bottom : line.top - next.bottom;
    const isSmaller = line.size < 0.9 * next.size && !endsSentence(line.text);
    return gap > (isSmaller ? 0.3 : 0.8) * line.size;
  });
  // A table's header is repeated too, but its table needs it.
  const isRow = (line: Line, at: number) =>
    line.phrases.length > 1 &&
    [inward[at + 1], inward[at - 1]].some(
      (other) =>
        other &&
        other.phrases.length >= Math.max(3, line.phrases.length) - Number(line.bold) &&
        Math.abs(other.baseline - line.baseline) < 2.6 * line.size,
    );
  const firstRow = inward.findIndex(isRow);
  return inward.slice(0, firstRow < 0 ? last + 1 : Math.min(firstRow, last + 1));
}

/** Whether two lines are the same, but for a number that grows with the page. */
function repeats(line: Line, twin: Line, pagesApart: number): boolean {
  const wordsOf = ({ text }: Line) => (text.toLowerCase().match(/\p{L}+/gu) ?? []).sort().join();
  if (wordsOf(line) !== wordsOf(twin)) return false;
  const numbersOf = ({ text }: Line) => (text.match(/\d+/g) ?? []).map(Number);
  const theirs = numbersOf(twin);
  const mayCount = !endsSentence(line.text) || /\b(?:page|p[áa]g)/i.test(line.text);
  return numbersOf(line).every(
    (own) => theirs.includes(own) || (mayCount && theirs.includes(own + pagesApart)),
  );
}
