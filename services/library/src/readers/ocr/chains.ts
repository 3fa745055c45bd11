// Links the shapes that stand side by side on a line. `usual` is the height of most letters.
import {
  around,
  centreOf,
  heightOf,
  middleOf,
  overlapOf,
  widthOf,
  type Rect,
} from "../layout/page.ts";
import type { Shape } from "./shapes.ts";

export interface Chain {
  readonly letters: Shape[];
  readonly marks: Shape[];
  /** Around its last few letters. */
  end: Rect;
}

export const isDash = (mark: Rect, usual: number) =>
  widthOf(mark) > Math.max(2 * heightOf(mark), 0.4 * usual) && widthOf(mark) < 2.5 * usual;

const isParted = (left: Rect, right: Rect, walls: readonly Rect[]) =>
  walls.some(
    (wall) =>
      wall.left >= left.right &&
      wall.right <= right.left &&
      wall.top < middleOf(right) &&
      wall.bottom > middleOf(right),
  );

/** Links each letter to the one before it on its line. */
export function chainsOf(
  letters: readonly Shape[],
  usual: number,
  walls: readonly Rect[],
): Chain[] {
  const chains: Chain[] = [];
  let open: Chain[] = [];
  for (const letter of letters) {
    open = open.filter(
      ({ end }) => letter.left - end.right < 0.8 * Math.max(heightOf(end), 1.5 * usual),
    );
    const sharedWith = ({ end }: Chain) =>
      Math.min(end.bottom, letter.bottom) - Math.max(end.top, letter.top);
    const level = open
      .filter((chain) => sharedWith(chain) > 0.45 * Math.min(heightOf(chain.end), heightOf(letter)))
      .filter(
        ({ end }) =>
          heightOf(end) < 3.5 * heightOf(letter) || centreOf(letter) - end.right < heightOf(letter),
      )
      .filter(({ end }) => heightOf(letter) < 3 * heightOf(end) && !isParted(end, letter, walls))
      .sort((a, b) => sharedWith(b) - sharedWith(a));
    // Letters of two lines may touch. Each line then takes its own part.
    const isShared =
      level.length > 1 &&
      level.every(
        ({ end, letters: { length } }) => length > 2 && heightOf(letter) > 1.3 * heightOf(end),
      );
    for (const chain of isShared ? level : level.slice(0, 1)) {
      chain.letters.push(
        isShared ? { ...letter, top: chain.end.top, bottom: chain.end.bottom } : letter,
      );
      chain.end = around(chain.letters.slice(-4));
    }
    if (level.length > 0) continue;
    const chain = { letters: [letter], marks: [], end: letter };
    chains.push(chain);
    open.push(chain);
  }
  return chains;
}

/** Gives each mark to the nearest chain, and returns those that are near none. */
export function giveOut(marks: readonly Shape[], chains: readonly Chain[], usual: number): Shape[] {
  const placed = chains.map((chain) => ({ chain, ...around(chain.letters) }));
  return marks.filter((mark) => {
    const gapTo = (rect: Rect) => Math.max(0, -overlapOf(rect, mark));
    const offsetFrom = (rect: Rect) => Math.abs(middleOf(rect) - middleOf(mark));
    // Little but a sign comes before a word, so a speck there is dirt.
    const reachOf = (rect: Rect) =>
      (mark.left > rect.left || isDash(mark, usual) ? 0.55 : 0.3) * usual;
    const [nearest] = placed
      .filter(
        (rect) =>
          offsetFrom(rect) < heightOf(rect) / 2 + 0.45 * usual && gapTo(rect) < reachOf(rect),
      )
      .sort((a, b) => offsetFrom(a) + gapTo(a) - offsetFrom(b) - gapTo(b));
    return !nearest?.chain.marks.push(mark);
  });
}

/** Joins the chains that only a dash or a comma parted. */
export function rejoined(chains: readonly Chain[], usual: number, walls: readonly Rect[]): Chain[] {
  const whole: (Chain & { right: number })[] = [];
  for (const chain of chains) {
    const [{ left, right }, start] = [
      around([...chain.letters, ...chain.marks]),
      around(chain.letters.slice(0, 4)),
    ];
    const before = whole.findLast(
      (other) =>
        Math.abs(left - other.right) < 0.9 * usual &&
        start.left - other.end.right < 2.4 * usual &&
        Math.abs(middleOf(other.end) - middleOf(start)) < 0.5 * usual &&
        !isParted(other.end, start, walls),
    );
    if (!before) whole.push({ ...chain, right });
    else {
      before.letters.push(...chain.letters);
      before.marks.push(...chain.marks);
      [before.end, before.right] = [chain.end, right];
    }
  }
  return whole;
}
