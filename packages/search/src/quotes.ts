import type { Range } from "./ranges.ts";

/** The differences that copying by hand or by model makes, and that change no meaning. */
const plain = (character: string) =>
  character
    .replace(/[\uFB00-\uFB06…]/, (ligature) => ligature.normalize("NFKC"))
    .normalize("NFD")
    .replace(/[‘’‚‛“”„«»"]/, "'")
    .replace(/[‐-―−]/, "-")
    .replace(/[\u00AD\u200B]/, "")
    .replace(/\s/, " ");

/** Nearly all of most texts is printable ASCII, which stays as it is but for the double quote. */
const CHANGEABLE = /[^ !#-~]/gu;

const plainText = (text: string) => text.replace(CHANGEABLE, plain).replace(/ {2,}/g, " ");

/** The range of a text behind units `from` to `to` of its plain form. */
function originOf(text: string, from: number, to: number): Range {
  const range = { start: 0, end: 0 };
  let [length, afterSpace] = [0, false];
  for (const character of text) {
    if (length >= to) break;
    if (length <= from) range.start = range.end;
    range.end += character.length;
    const units = character >= " " && character <= "~" ? character : plain(character);
    if (!units || (units === " " && afterSpace)) continue;
    length += units.length;
    afterSpace = units === " ";
  }
  return range;
}

export const sameWords = (a: string, b: string) => plainText(a).trim() === plainText(b).trim();

/** Where a quote stands in a text, allowing for spacing, ligatures, dashes and quotation marks. */
export function findQuote(text: string, quote: string): Range | undefined {
  const wanted = plainText(quote).trim();
  const at = wanted ? plainText(text).indexOf(wanted) : -1;
  return at < 0 ? undefined : originOf(text, at, at + wanted.length);
}
