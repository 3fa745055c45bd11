import type { Step } from "#contracts";

export const BEAM = { firstLines: 3, width: 2, depth: 3 } as const;

/** A rejected claim shows a line that tempts the model to overreach, though less than a pass helps. */
const REJECTION_COST = 0.5;

const lineTo = (step: Step, steps: readonly Step[]): Step[] => {
  const previous = steps.find(({ id }) => id === step.after);
  return previous ? [...lineTo(previous, steps), step] : [step];
};

/** Of the whole line of inquiry that ends in this step. */
export const scoreOf = (step: Step, steps: readonly Step[]): number =>
  lineTo(step, steps).reduce(
    (score, { passed, rejected, status }) =>
      score + passed - REJECTION_COST * rejected + Number(status === "complete"),
    0,
  );

/**
 * The best steps to go on from. One that passed nothing is a dead end, so when the favourite's next
 * steps fail, the search falls back to a line that it had set aside.
 */
export function beamOf(steps: readonly Step[]): Step[] {
  const isOpen = (step: Step) =>
    step.passed > 0 &&
    !steps.some(({ after }) => after === step.id) &&
    lineTo(step, steps).length < BEAM.depth;
  return steps
    .filter(isOpen)
    .toSorted((a, b) => scoreOf(b, steps) - scoreOf(a, steps))
    .slice(0, BEAM.width);
}
