/** As HTML's lists and ODT name them: digits, letters or Roman numerals, in either case. */
export function numeralOf(count: number, style: string | undefined): string {
  const isSpelled = count > 0 && count < 4_000 && /^[ai]$/i.test(style ?? "");
  if (!isSpelled) return String(count);
  const numeral = style === "a" || style === "A" ? lettersOf(count) : romanOf(count);
  return style === "A" || style === "I" ? numeral.toUpperCase() : numeral;
}

/** After z come aa and bb. */
const lettersOf = (count: number) =>
  String.fromCharCode(97 + ((count - 1) % 26)).repeat(Math.ceil(count / 26));

const ROMAN = {
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
};

function romanOf(count: number): string {
  let [numeral, rest] = ["", count];
  for (const [letters, value] of Object.entries(ROMAN)) {
    numeral += letters.repeat(Math.floor(rest / value));
    rest %= value;
  }
  return numeral;
}

/** The counts of a list at each depth, from 0. */
export class Counter {
  readonly #counts: (number | undefined)[] = [];

  /** Counts an item. The levels under it start again, unless `keeps` says that one goes on. */
  next(depth: number, startOf: (depth: number) => number, keeps?: (depth: number) => boolean) {
    const counts = this.#counts;
    for (let above = 0; above < depth; above++) counts[above] ??= startOf(above);
    counts[depth] = (counts[depth] ?? startOf(depth) - 1) + 1;
    for (let under = depth + 1; under < counts.length; under++) {
      if (!keeps?.(under)) counts[under] = undefined;
    }
    return counts.slice(0, depth + 1).map((count) => count ?? 1);
  }

  /** The next item at this depth gets this number. */
  restart(depth: number, start: number): void {
    this.#counts[depth] = start - 1;
  }
}
