// Some PDF writers name a ligature after its last letter alone, so that "file" reads "ile".
import { groupsOf, quantile, widthOf } from "../layout/page.ts";
import type { Letter } from "./letters.ts";

/** The letter that comes before each of these in a ligature. */
const FIRST_OF = new Map(Object.entries({ i: "f", l: "f", f: "f", h: "T" }));

/** A ligature is as wide as its two letters are elsewhere on the page, in the same font. */
export function withLigatures(letters: readonly Letter[]): readonly Letter[] {
  const emsOf = ({ rect, style }: Letter) => widthOf(rect) / style.size;
  const keyOf = (text: string, { style }: Letter) => text + style.font;
  // The letters of a ligature that is named rightly share its place.
  const isAlone = ({ x, y }: Letter, at: number) =>
    ![letters[at - 1], letters[at + 1]].some((other) => other?.x === x && other.y === y);
  const own = letters.filter(
    (letter, at) =>
      "ilfhT".includes(letter.text) && letter.style.angle === 0 && isAlone(letter, at),
  );
  const groups = groupsOf(own, (letter) => keyOf(letter.text, letter));
  const widths = new Map([...groups].map(([key, group]) => [key, quantile(group.map(emsOf))]));

  const whole = new Map<Letter, Letter>();
  for (const letter of own) {
    const first = FIRST_OF.get(letter.text);
    if (!first || !letter.style.font) continue;
    const [a, b] = [widths.get(keyOf(first, letter)), widths.get(keyOf(letter.text, letter))];
    const ems = emsOf(letter);
    if (a && b && ems > 1.5 * b && ems > 0.75 * (a + b) && ems < 1.1 * (a + b)) {
      whole.set(letter, { ...letter, text: first + letter.text });
    }
  }
  return whole.size > 0 ? letters.map((letter) => whole.get(letter) ?? letter) : letters;
}
