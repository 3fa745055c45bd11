import type { Claim, Passage } from "#contracts";
import { cellAt, chooseCells, matchesIn, queryTermsOf, statementOfCell, termsOf } from "#search";
import { evidenceAt } from "../sources/evidence.ts";
import { selectByWords } from "./by-words.ts";
import {
  candidatesIn,
  claimOfRow,
  claimsFrom,
  MAX_FINDINGS,
  textOf,
} from "./candidate-sentences.ts";

/** The share of a question's words that a sentence must have, to be given beside a cell. */
const RIVAL_SENTENCE = 0.75;

/** A form's line: a label and its value, with no full stop. */
const FIELD = /^([^:.|\n]{2,100}): +[^\s_☐][^\n]{0,200}(?<![.:])$/;

/** The filled fields whose label is just what a question asks. Models trained on prose refuse them. */
export function selectFields(question: string, passages: readonly Passage[]): Claim[] {
  const terms = queryTermsOf(question);
  const fields = passages.flatMap(candidatesIn).filter((one) => {
    const label = FIELD.exec(textOf(one))?.[1];
    if (!label || terms.length === 0 || termsOf(label).length > terms.length) return false;
    return matchesIn(terms, label).every(Boolean);
  });
  return claimsFrom(
    fields.map((field) => ({ ...field, score: 1 })),
    1,
    question,
  );
}

/** The cell that a question names, or else the rows that it could mean. It needs no model. */
export function selectFromTables(
  question: string,
  passages: readonly Passage[],
  rarity: readonly number[],
): Claim[] {
  const tables = passages.flatMap((passage) => {
    const table = passage.structure?.table;
    return table ? [{ table, passage, context: `${passage.heading} ${passage.source}` }] : [];
  });
  const choices = chooseCells(question, tables, ({ passage }) => passage.snapshot);
  const [best] = choices;
  if (!best) return [];

  const claims = choices.map(({ source: { table, passage }, row, column }): Claim => {
    const cell = column === undefined ? undefined : cellAt(table, row, column);
    if (!cell) return claimOfRow(passage, table, row);
    const evidence = { ...evidenceAt(passage, passage.text, row), cell };
    return { claim: statementOfCell(cell), evidence: [evidence] };
  });

  // A table that has the question's words may still not be what it asks about.
  const prose = passages.filter(({ structure }) => !structure?.table);
  const [sentence] = selectByWords(question, prose, rarity);
  const matches = matchesIn(queryTermsOf(question), sentence?.claim ?? "");
  const share = matches.filter(Boolean).length / matches.length;
  if (!sentence || share < Math.min(RIVAL_SENTENCE, best.explained + 0.01)) return claims;
  const leads = share > best.explained || (best.column === undefined && share === best.explained);
  return (leads ? [sentence, ...claims] : [...claims, sentence]).slice(0, MAX_FINDINGS);
}
