// Gathers a page's words into lines, and cuts each line into phrases at its wide gaps.
import { around, isAcross, middleOf, quantile, runsOf, shareOf, widthOf } from "./page.ts";
import type { Rect, Word } from "./page.ts";
import { isBullet, isFigure, isNumbering, startsSmall } from "./wording.ts";

export interface Phrase extends Rect {
  readonly text: string;
  readonly words: readonly Word[];
  readonly baseline: number;
  readonly size: number;
  readonly bold: boolean;
}

export interface Line extends Phrase {
  readonly phrases: readonly [Phrase, ...Phrase[]];
  /** A row of dots led the eye from one phrase to the next. */
  readonly hasLeader: boolean;
}

const MIN_LEADER_DOTS = 4;
/** How many rows above and below a word show whether a column starts at it. */
const EDGE_ROWS = 5;

export function phraseOf(words: readonly Word[]): Phrase {
  const { left, top, right, bottom } = around(words);
  const size = quantile(words.map((word) => word.size));
  const { baseline = bottom } = words.find((word) => word.size === size) ?? {};
  const text = words.map((word) => word.text).join(" ");
  const bold = words.some((word) => word.bold) && words.every((w) => w.bold || w.text.length < 2);
  return { left, top, right, bottom, text, words, baseline, size, bold };
}

/** From top to bottom. An upright rule parts phrases as a gap does. */
export function linesOf(words: readonly Word[], rules: readonly Rect[] = []): Line[] {
  const upright = rules.filter((rule) => !isAcross(rule));
  const rows = runsOf(
    words.toSorted((a, b) => a.baseline - b.baseline),
    (word, before, [first]) =>
      word.baseline - first.baseline < 0.45 * Math.max(word.size, first.size) &&
      word.baseline - before.baseline < 0.3 * Math.min(word.size, before.size),
  );
  for (const row of rows) row.sort((a, b) => a.left - b.left);
  return rows.flatMap((row, at) => {
    const nearby = rows.slice(Math.max(0, at - EDGE_ROWS), at + EDGE_ROWS + 1);
    const y = middleOf(row[0]);
    const walls = upright.filter((rule) => rule.top < y && rule.bottom > y);
    const { kept, led } = withoutLeaders(row);
    const runs = runsOf(kept, (word, before) => {
      const hasWall = walls.some(
        (wall) =>
          wall.left > before.right - 0.3 * word.size && wall.right < word.left + 0.3 * word.size,
      );
      return (
        !hasWall &&
        !led.has(word) &&
        isNear(before, word, kept) &&
        !opensColumn(before, word, nearby)
      );
    });
    const [first, ...rest] = withSigns(runs).map(phraseOf);
    if (!first) return [];
    const whole = rest.length > 0 ? phraseOf(kept) : first;
    return { ...whole, phrases: [first, ...rest], hasLeader: led.size > 0 } satisfies Line;
  });
}

/** The gap between columns may be as narrow as a wide space, but the rows nearby have it too. */
function opensColumn(before: Word, word: Word, rows: readonly (readonly Word[])[]): boolean {
  const { size } = word;
  if (word.left - before.right < 0.6 * size || word.monospaced) return false;
  const x = word.left - 0.35 * size;
  const clear = rows.filter(
    (row) => !row.some(({ left, right }) => left < x + 0.2 * size && right > x - 0.2 * size),
  );
  const flush = clear.filter((row) =>
    row.some(({ left }) => Math.abs(left - word.left) < 0.2 * size),
  );
  const isIndented = clear.length === rows.length && rows.length > EDGE_ROWS;
  return flush.length >= 4 || isIndented;
}

function isNear(before: Word, word: Word, line: readonly Word[]): boolean {
  const size = Math.max(before.size, word.size);
  const gap = (word.left - before.right) / size;
  if (word.sideways || before.sideways) return false;
  if (gap < 0.42 || (word.monospaced && gap < 0.9)) return true;
  if (gap > 2.5) return false;
  const figures = Number(isFigure(before.text)) + Number(isFigure(word.text));
  if (figures === 2 && !/[,.;]$/.test(before.text)) return false;
  if (gap < 0.75 || (gap < 1.4 && /\p{Ll}[.?!:]$/u.test(before.text) && figures === 0)) return true;
  // A justified line stretches all of its spaces alike.
  const at = line.indexOf(word);
  const gaps = line.slice(1).map((next, index) => (next.left - (line[index]?.right ?? 0)) / size);
  const isAlike = (other = 0) => Math.abs(other - gap) < Math.max(0.06, 0.1 * gap);
  const hasSmallWord = line
    .slice(Math.max(0, at - 2), at + 2)
    .some(({ text }) => /^\p{Ll}{2}/u.test(text));
  const isEven =
    line.length > 5 &&
    shareOf(gaps, (other) => Math.abs(other - gap) < 0.03) > 0.7 &&
    line.filter(({ text }) => startsSmall(text)).length > 1;
  return (
    !word.monospaced && (isEven || (hasSmallWord && (isAlike(gaps[at - 2]) || isAlike(gaps[at]))))
  );
}

/** `led` holds the words that follow a leader. */
function withoutLeaders(row: readonly Word[]) {
  const led = new Set<Word>();
  if (!row.some(({ text }) => /^[.·…]|[.·_]{3}|…/.test(text) || text.includes("__"))) {
    return { kept: row, led };
  }
  const isDots = ({ text }: Word) => /^[.·…_]+$/.test(text);
  const runs = runsOf(
    row.flatMap(splitAtDots),
    (word, before) => isDots(word) && isDots(before) && word.left - before.right < word.size,
  );
  const isLeader = (run: readonly Word[] = []) =>
    run.every(isDots) &&
    run.map(({ text }) => text.replaceAll("…", "...")).join("").length >= MIN_LEADER_DOTS;
  for (const [at, run] of runs.entries()) if (isLeader(runs[at - 1])) led.add(run[0]);
  // A leader's first dot may touch the word before it.
  const kept = runs.flatMap((run, at) => {
    const [word] = run;
    if (isLeader(run)) return [];
    const hasDot =
      isLeader(runs[at + 1]) && runs[at + 1]?.[0].text[0] === "." && /^[^.]+\.$/.test(word.text);
    return hasDot && !led.has(word) ? { ...word, text: word.text.slice(0, -1) } : run;
  });
  return { kept, led };
}

function splitAtDots(word: Word): Word[] {
  const parts = word.text.split(/([.·_]{4,}|…{2,}\.*)/).filter(Boolean);
  // A dot is about half as wide as a letter.
  const weightOf = (text: string) =>
    text.length * (/^[.·]+$/.test(text) ? 0.5 : text[0] === "…" ? 2 : 1);
  const unit = widthOf(word) / parts.reduce((sum, text) => sum + weightOf(text), 0);
  let right = word.left;
  return parts.map((text) => ({
    ...word,
    text,
    left: right,
    right: (right += unit * weightOf(text)),
  }));
}

/** Gives a bullet to its text, and a currency sign or a closing bracket to its figure. */
function withSigns(runs: readonly Word[][]): Word[][] {
  const joined: Word[][] = [];
  for (const [at, run] of runs.entries()) {
    const before = joined.at(-1) ?? [];
    const [last, first] = [before.at(-1), run[0]];
    if (!last || !first) {
      joined.push(run);
      continue;
    }
    const isAmount = isFigure(first.text);
    const gap = (first.left - last.right) / first.size;
    const isMarker =
      isBullet(last.text) || (at === 1 && runs.length === 2 && isNumbering(last.text));
    const isBox = /^[☐☒]$/.test(last.text) && !/^[☐☒]$/.test(first.text) && gap < 2;
    if (/^(?:US|[CAR])?\$$|^£$/.test(last.text) && isAmount) {
      // The sign stands at its column's left edge, and so is nearer to the figure before it.
      before.pop();
      if (before.length === 0) joined.pop();
      joined.push([last, ...run]);
    } else if (before.length === 1 && /^[€¥]$/.test(last.text) && isAmount) before.push(...run);
    else if (before.length === 1 && !isAmount && (isBox || (isMarker && gap < 5)))
      before.push(...run);
    else if (
      run.length === 1 &&
      /^(?:\)%?|%\)?)$/.test(first.text) &&
      /\d$/.test(last.text) &&
      gap < 2
    ) {
      before.push(first);
    } else joined.push(run);
  }
  return joined;
}
