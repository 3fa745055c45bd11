// What code can recompute of a claim that is drawn from findings: its arithmetic and its ranking.
import type { Derived } from "#contracts";
import { messageOf } from "#runtime";
import { evaluate, figuresIn, sameValue } from "#search";
import { roundsTo } from "./numbers.ts";
import { unitOf } from "./units.ts";

/** Numbers that convert units or make percentages, and so need no source. */
const CONSTANTS = [1, 2, 7, 12, 24, 52, 60, 100, 365, 1_000];

export interface Premise {
  readonly id: string;
  readonly claim: string;
}

/** Why the calculation does not give the claim's figure, or else its value. */
export function recompute(claim: string, calculation: string, premises: readonly Premise[]) {
  const given = premises.flatMap((one) => figuresIn(one.claim)).flatMap(({ readings }) => readings);
  const known = [...given, ...CONSTANTS, premises.length];
  const operands = calculation.match(/(?<![a-z\d.])\d+(?:\.\d+)?/gi)?.map(Number) ?? [];
  const stray = operands.find((operand) => !known.some((value) => sameValue(value, operand)));
  if (stray !== undefined)
    return { fault: `Its calculation uses ${stray}, which none of its findings has.` };
  try {
    const value = evaluate(calculation);
    const stated = figuresIn(claim).flatMap(({ readings }) => readings);
    const size = Math.abs(value);
    // A share may be worked out as a fraction, and stated as a percentage.
    const sizes = /%|per ?cent|por ciento/i.test(claim) ? [size, 100 * size] : [size];
    const rounded = (exact: number, figure: number) =>
      roundsTo(exact, figure) ||
      [1, 2].some((places) => sameValue(Number(exact.toFixed(places)), figure));
    const matches = stated.some((figure) =>
      sizes.some((exact) => sameValue(exact, figure) || rounded(exact, figure)),
    );
    return matches
      ? { value }
      : { fault: `${calculation} is ${value}, which is not what it says.` };
  } catch (error) {
    return { fault: `Its calculation cannot be worked out. ${messageOf(error)}` };
  }
}

/** A finding's one figure in each dimension, in a common unit where there is one. */
function sizesIn({ claim }: Premise): Map<string, number | undefined> {
  const sizes = new Map<string, number | undefined>();
  for (const figure of figuresIn(claim)) {
    const { dimension = "", name = "", size } = unitOf(figure)?.unit ?? {};
    const key = size === undefined ? name : dimension;
    const value = (figure.readings[0] ?? NaN) * (size ?? 1);
    sizes.set(key, sizes.has(key) && sizes.get(key) !== value ? undefined : value);
  }
  return sizes;
}

/** Why the ranking is wrong. Findings whose figures do not compare are left to the judge. */
export function misranked(derived: Derived, premises: readonly Premise[]): string | undefined {
  for (const [end, sign] of [
    ["highest", 1],
    ["lowest", -1],
  ] as const) {
    const winner = premises.find(({ id }) => id === derived[end]);
    const measured = winner ? [...sizesIn(winner)].filter(([key]) => key) : [];
    const [[key, size] = []] = measured.length > 0 || !winner ? measured : [...sizesIn(winner)];
    if (key === undefined || size === undefined || measured.length > 1) continue;
    const better = premises.find((other) => sign * ((sizesIn(other).get(key) ?? NaN) - size) > 0);
    if (better) return `Its figure is not the ${end}: "${better.claim}"`;
  }
  return undefined;
}
