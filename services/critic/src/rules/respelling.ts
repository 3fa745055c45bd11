// Models cannot do sums, so a claim's figures are put as its source puts them, where they are equal.
import { fold, sameFigure } from "#search";
import { agree, converted, quantitiesIn, withOnes, type Quantity } from "./quantities.ts";

/** A month is 30 days, and five miles are 8 km. */
const CONVERSION_ERROR = 0.015;
const IN_BRACKETS =
  /(?<=\d[^\d()]{0,14}) ?\((?:about |approx\w*\.? |or |unos )?\d[\d.,]*[^\d()]{1,20}\)/g;

const FREQUENCIES = [
  /\b(?:annually|yearly|on an annual basis|once (?:a|per|each|every) year|(?:once )?every (?:12|twelve) months|(?:every|each) year)\b/i,
  /\b(?:semi-?annually|twice (?:a|per|each) year|(?:once )?every (?:6|six) months)\b/i,
  /\b(?:quarterly|(?:4|four) times (?:a|per|each) year|(?:once )?every (?:3|three) months|(?:every|each|once a) quarter)\b/i,
  /\b(?:monthly|once (?:a|per|each) month|(?:every|each) month)\b/i,
];

const isCelsius = ({ unit }: Quantity) => unit?.name.includes("celsius");

/** Whether two figures in different units are the same amount. */
export function isConversion(a: Quantity, b: Quantity): boolean {
  if (!a.unit || a.unit === b.unit || a.unit.dimension !== b.unit?.dimension) return false;
  if (a.unit.dimension === "temperature") {
    const [celsius, fahrenheit] = isCelsius(a) ? [a, b] : [b, a];
    return celsius.readings.some((c) =>
      fahrenheit.readings.some((f) => Math.abs(c - (f - 32) / 1.8) <= Math.max(0.6, 0.02 * c)),
    );
  }
  return converted(b, a).some((x) =>
    a.readings.some((y) => Math.abs(x - y) <= CONVERSION_ERROR * y),
  );
}

/** "165°F (74°C)" says no more than "165°F". */
const withoutConversions = (claim: string) =>
  claim.replace(IN_BRACKETS, (bracket, at: number) => {
    const [inner, outer] = [quantitiesIn(bracket)[0], quantitiesIn(claim.slice(0, at)).at(-1)];
    return inner && outer && isConversion(inner, outer) ? "" : bracket;
  });

/** A figure and, if asked, its unit, as a text has them. Nothing, if they stand apart. */
export function wordsFor({ written, after, unitWords }: Quantity, text: string, withUnit: boolean) {
  const unit = withUnit && unitWords ? after.slice(0, after.indexOf(unitWords)) + unitWords : "";
  const words = (written + unit).replace(/[.$]/g, String.raw`\$&`);
  const folded = fold(text);
  const found = new RegExp(String.raw`(?<![\w.,])${words}(?!\w|[.,]\d)`).exec(folded);
  if (!found || folded.length !== text.length) return undefined;
  return { at: found.index, words: text.slice(found.index, found.index + found[0].length) };
}

export function respelled(claim: string, text: string): string {
  const source = withOnes(text).replaceAll("…", ".");
  const stated = quantitiesIn(source);
  let result = withoutConversions(claim);
  for (const figure of quantitiesIn(result)) {
    const same = stated.filter((one) => agree(figure, one));
    if (same.some(({ written }) => written === figure.written)) continue;
    const other =
      same.find(({ written }) => /\d[., ]/.test(`${written}|${figure.written}`)) ??
      stated.find((one) => same.length === 0 && isConversion(figure, one));
    if (!other || (sameFigure(figure, other) && !isSpelledOut(figure, other))) continue;
    const withUnit = !sameFigure(figure, other);
    const numbered = withOnes(result);
    const [ours, theirs] = [
      wordsFor(figure, numbered, withUnit),
      wordsFor(other, source, withUnit),
    ];
    if (!ours || !theirs) continue;
    result =
      numbered.slice(0, ours.at) + theirs.words + numbered.slice(ours.at + ours.words.length);
  }
  for (const frequency of FREQUENCIES) {
    const [theirs] = frequency.exec(text) ?? [];
    if (theirs) result = result.replace(frequency, theirs.toLowerCase());
  }
  return result;
}

/** The "M" of "1.5M" is no part of the written figure, which cannot be swapped without it. */
const isSpelledOut = (...figures: Quantity[]) =>
  figures.every(({ after }) => !/^(?:[kmb]| ?[mb]n)\b/.test(after));
