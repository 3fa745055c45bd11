// The reasons to doubt that a question means the cell that fits it best.
import { fold } from "../language.ts";
import { unitsIn } from "../structure.ts";
import { bestOf, type Candidate, type TableSource } from "./candidates.ts";
import type { Asked, Fit } from "./labels.ts";
import { areOpposed, isQuarter, TELLING } from "./words.ts";

/** The share of a question that a cell must account for, if its column is named and if not. */
export const EXPLAINED = { named: 0.45, unnamed: 0.7 };

/** A cell that does not say these is not of them. */
const NARROWING = new Set(["male", "female", "median"]);
const MONEY = /[$€£]|\b(?:dollars?|dolar(?:es)?|euros?|pounds?|usd|eur|gbp)\b/;
const ASKS_YES_OR_NO = /^(?:is|are|was|were|do|does|did|has|have|can|must|will)\b/;
const ASKS_FOR_NUMBER =
  /\b(?:how many|how much|cuant[oa]s?|what (?:percentage|share|proportion))\b/;
export const ASKS_FOR_WORDS =
  /^\W*(?:who|whom|why|quien(?:es)?|por que|how (?:do|does|did|can|is|are)|como)\b/;

/** The question's own words that nothing about a cell accounts for. */
const unmetBy = ({ words }: Asked, { hits }: Candidate) =>
  words.filter(({ kind }, q) => !hits[q] && kind !== "general");

/** Whether a question says something else just where a label has a word that it lacks. */
const isSwapped = ({ words }: Asked, { hits }: Candidate, { swapped, share }: Fit) =>
  swapped.some((q) => {
    const { kind, text = "" } = words[q] ?? {};
    const isVerb = /(?:ing|ed)$/.test(text);
    return !hits[q] && kind !== "general" && (kind !== "word" || (share < 0.6 && !isVerb));
  });

export function namesRow(asked: Asked, one: Candidate): boolean {
  const { labels, others, source, row } = one;
  if ([...labels, ...others].some((label) => isSwapped(asked, one, label))) return false;
  const isTelling = ({ hits, share }: Fit) =>
    share > 0 &&
    hits.some(
      (hit, q) =>
        hit > 0 &&
        asked.words[q]?.kind !== "general" &&
        (share > 0.5 ||
          (hit > (share < 0.5 ? 0.9 : 0.75) &&
            !bestOf(one.headers, q) &&
            !TELLING.has(asked.words[q]?.text ?? ""))),
    );
  if (labels.some(isTelling) || others.length > 0) return true;
  // A question about the whole need not say "total", but then it must name nothing else.
  const isWhole = labels.every(({ isGeneral }) => isGeneral) || source.table.rows.length === 1;
  const inGroup = row.groups?.some((group) => asked.fit(group).share >= 0.5);
  const isSaid = labels.some(({ share }) => share >= 0.5) || inGroup;
  return (
    isWhole && unmetBy(asked, one).filter(({ kind }) => !isSaid || kind !== "word").length === 0
  );
}

export function namesColumn(asked: Asked, one: Candidate): boolean {
  const { headers, explained, source } = one;
  if (headers.some((header) => isSwapped(asked, one, header) && header.share < 0.6)) return false;
  const unmet = unmetBy(asked, one);
  if (unmet.some(({ meanings }) => meanings.some((meaning) => NARROWING.has(meaning))))
    return false;
  // A year says nothing of what is measured, which the question opens with.
  const subject = asked.words.slice(asked.focus, asked.focus + 2);
  const isUnknown = subject.every((word) => word.kind === "word" && unmet.includes(word));
  const isDate = headers.every(({ words }) =>
    words.every(({ kind }) => kind !== "word" && kind !== "name"),
  );
  if (isUnknown && isDate && subject[1]?.attached) return false;
  // "Under 18" is not the column for those over 65.
  const lacksNumber = ({ words, hits }: Fit) =>
    words.some(
      ({ kind, bracketed, text }) =>
        kind === "number" && !bracketed && !asked.words.some((w, q) => hits[q] && w.text === text),
    );
  if (unmet.some(({ kind }) => kind === "number") && headers.some(lacksNumber)) return false;
  if (headers.some(({ share, isGeneral }) => share >= (isGeneral ? 0.5 : 0.2))) {
    return explained >= EXPLAINED.named;
  }
  const isOnly = source.table.columns.length - source.table.labels === 1;
  if (isOnly) return explained >= (headers.length > 0 ? EXPLAINED.unnamed : 0.6);
  return headers.every(({ isGeneral }) => isGeneral) && headers.length > 0 && unmet.length === 0;
}

/** Whether a value is of the kind that a question asks for. */
export function suits(question: string, asked: Asked, one: Candidate): boolean {
  const { row, column, source } = one;
  const [words, value = ""] = [fold(question), row.values[column]];
  if (ASKS_FOR_WORDS.test(words)) return /\p{L}{2}/u.test(value);
  // Few such questions are about a table, so one must leave little unsaid.
  if (ASKS_YES_OR_NO.test(words) && one.explained < EXPLAINED.unnamed) return false;
  const countsThings = /\b(?:how many|cuant[oa]s)\b/.test(words) && !MONEY.test(words);
  const isMoney = MONEY.test(fold(`${value} ${unitsIn(source.table.caption ?? "") ?? ""}`));
  if (countsThings && isMoney && unmetBy(asked, one).some(({ kind }) => kind === "word"))
    return false;
  return value !== "" && (!ASKS_FOR_NUMBER.test(words) || /\d/.test(value) || value.length <= 30);
}

/** Whether a question is about a year, a quarter or a month, and the cell's table only about others. */
export function isOfAnotherTime(asked: Asked, best: Candidate, sources: readonly TableSource[]) {
  const { caption = "", columns } = best.source.table;
  const same = sources.filter(
    ({ table, context }) =>
      table.caption === best.source.table.caption && context === best.source.context,
  );
  const own = [
    caption,
    ...columns.flat(),
    ...best.row.values.slice(0, best.source.table.labels),
    ...(best.row.groups ?? []),
  ];
  const inHeaders = same
    .flatMap(({ table }) => table.columns.flat())
    .map((text) => asked.fit(text));
  const asksQuarter = asked.words.find(isQuarter);
  const quarters = [...own, best.source.context].flatMap((text) =>
    asked.fit(text).words.filter(isQuarter),
  );
  if (asksQuarter && quarters.length > 0 && quarters.every(({ text }) => text !== asksQuarter.text))
    return true;
  return asked.words.some(
    ({ kind }, q) =>
      (kind === "year" || kind === "month") &&
      !best.hits[q] &&
      !inHeaders.some(({ hits }) => hits[q]) &&
      !asked.words.some((other, n) => other.kind === kind && best.hits[n]) &&
      own.some((text) => asked.fit(text).words.some((word) => word.kind === kind)),
  );
}

/** Whether a label or a header says the opposite of the question, as "Gross" for "net". */
export function saysOpposite(asked: Asked, one: Candidate): boolean {
  const own = [...one.labels, ...one.headers, ...one.groups.slice(-1)];
  const unmet = asked.words.filter((_, q) => !bestOf([...own, ...one.groups, ...one.others], q));
  return own.some(({ extra }) => extra.some((word) => unmet.some((q) => areOpposed(q, word))));
}

/**
 * Whether a question narrows what a cell is about with a word that the cell lacks. That matters if
 * another row has the word, as with "current liabilities", or if the cell is an unasked total.
 */
export function isTooWide(asked: Asked, one: Candidate, sources: readonly TableSource[]): boolean {
  const { words, modifierSide: side } = asked;
  const isTotal = one.headers.some(
    ({ isGeneral, share, words: own }) =>
      isGeneral && !share && own.some(({ text }) => text === "total"),
  );
  return words.some(({ kind }, q) => {
    const head = q - side;
    if (one.hits[q] || kind === "general" || !words[Math.max(q, head)]?.attached) return false;
    if (isTotal && bestOf(one.headers, head)) return true;
    return (
      bestOf(one.labels, head) > 0 &&
      sources.some(
        ({ table }) =>
          table.caption === one.source.table.caption &&
          table.rows.some(({ values }) => (asked.fit(values[0] ?? "").hits[q] ?? 0) > 0.9),
      )
    );
  });
}
