import { stemsOf } from "./statements.ts";

const JOINT = /;\s|,?\s(?:and|but|while|whereas|y|pero|mientras que)\s/g;
/** Fewer content words make a list or a pair of names, and not a clause. */
const LEAST_TERMS = 3;

/** The parts of a sentence that "and", "but" or a semicolon joins. Each must hold for it to hold. */
export function clausesOf(sentence: string): string[] {
  const clauses: string[] = [];
  let start = 0;
  for (const { index, 0: joint } of sentence.matchAll(JOINT)) {
    const [clause, rest] = [sentence.slice(start, index), sentence.slice(index + joint.length)];
    if (stemsOf(clause).size < LEAST_TERMS || stemsOf(rest).size < LEAST_TERMS) continue;
    clauses.push(clause.trim());
    start = index + joint.length;
  }
  return [...clauses, sentence.slice(start).trim()];
}
