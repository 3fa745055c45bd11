// A figure must belong to the claim's subject, and have its sign. That it stands nearby is not enough.
import { clip } from "#runtime";
import type { Decision } from "../claim/case.ts";
import { isInstruction } from "../text/denials.ts";
import type { Inquiry } from "../text/inquiry.ts";
import { placeOf, stemsOf } from "../text/statements.ts";
import { withoutDays } from "./calendar.ts";
import { NEGATED } from "./numbers.ts";
import { agree, alike, isDate, quantitiesIn, type Quantity } from "./quantities.ts";
import { isConversion } from "./respelling.ts";
import { contradicted, SHOWN_CHARS } from "./rules.ts";

/** How much of a claim a sentence must have, to be the one that is about its subject. */
const OWN_SENTENCE = 0.75;

const RISE =
  /\b(?:rose|ris(?:e[sn]?|ing)|gr[eo]w(?:n|s|th)?|increas\w+|(?<!ma[dk]es? |making |add |adds |added )up(?! to)|gain\w*|climb\w*|jump\w*|higher|subi\S+|aument\S+|creci\S+)(?!\w)/i;
const FALL =
  /\b(?:f[ae]ll\w*|drop\w*|decreas\w+|declin\w+|down|lower|reduc\w+|shr[au]nk|loss|lost|negative|baj\S+|ca[yií]\S+|disminu\S+|descen\S+)(?!\w)/i;

/** The way in which a claim says that something moved by a figure. "Rose to 5" is not by 5. */
export function directionOf(statement: string, { before }: Quantity): "rise" | "fall" | undefined {
  const [rises, falls] = [RISE.test(statement), FALL.test(statement)];
  if (rises === falls || /(?:\b(?:to|from|at|a|hasta) [$€£]?|[-−(][$€£]?)$/.test(before))
    return undefined;
  return rises ? "rise" : "fall";
}

/** The exact amounts that a claim gives. */
export const amountsIn = (statement: string) =>
  quantitiesIn(withoutDays(statement)).filter((one) => !isDate(one));

const isNegative = ({ before, after }: Quantity) =>
  (/\([$€£]?$/.test(before) && /^\) ?%/.test(after)) || /(?:^|[\s(:])[-−][$€£]?$/.test(before);

/** Rejects a rise by a figure that the source has only as "(17)%" or "-17%". */
export function bySign({ statement, window }: Inquiry): Decision | undefined {
  if (!window || !RISE.test(statement) || NEGATED.test(statement)) return undefined;
  const [best] = window.chosen;
  const stated = window.chosen.flatMap(({ text }) => quantitiesIn(text));
  const turned = amountsIn(statement).find((figure) => {
    const same = stated.filter((one) => agree(figure, one));
    return directionOf(statement, figure) === "rise" && same.length > 0 && same.every(isNegative);
  });
  const reason = `The claim has ${turned?.shown} as a rise, but the source has it as a fall.`;
  return turned && contradicted(reason, [placeOf(best)]);
}

/** Rejects a figure that the source gives for something else, while the claim's subject has another. */
export function bySubject({ statement, candidates }: Inquiry): Decision | undefined {
  const [figure, second] = amountsIn(statement);
  if (!figure?.unit || figure.bound === "open" || second || NEGATED.test(statement))
    return undefined;
  const numeric = stemsOf(`the ${figure.written} ${figure.unitWords}`);
  const stems = [...stemsOf(statement)].filter((stem) => !numeric.has(stem));
  const read = candidates.flatMap((one) => {
    const held = stems.filter((stem) => one.terms.has(stem));
    const figures = held.length > 0 && !isInstruction(one.text) ? quantitiesIn(one.text) : [];
    const like = figures.filter((other) => other.unit && alike(figure, other));
    const holds = like.some((other) => agree(figure, other) || isConversion(figure, other));
    return like.length > 0 ? { one, held, like, holds } : [];
  });
  const [own] = read.sort((a, b) => b.held.length - a.held.length);
  const holders = read.filter(({ holds }) => holds);
  if (!own || own.holds || own.like.length > 1 || holders.length === 0) return undefined;
  if (own.held.length < Math.max(2, OWN_SENTENCE * stems.length)) return undefined;
  // "They are then archived for 5 years" may go on about the same subject.
  const isOfAnother = ({ one, held }: (typeof read)[number]) =>
    held.length < own.held.length &&
    held.every((stem) => own.held.includes(stem)) &&
    !/\b(?:it|they|them|this|these|otherwise|if|unless)\b/i.test(one.text) &&
    [...one.terms].slice(0, 2).some((term) => !own.one.terms.has(term));
  if (!holders.every(isOfAnother)) return undefined;
  const reason = `The source gives ${figure.shown} for something else. Of this it says: "${clip(own.one.text, SHOWN_CHARS)}"`;
  return { ...contradicted(reason, [placeOf(own.one)]), uncertain: true };
}
