import { figuresIn, fold, languageOf, sameFigure, termsOf, wordsOf } from "#search";
import { normalize } from "./normalize.ts";

const MONTH =
  "january|february|march|april|june|july|august|september|october|november|december|" +
  "enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre|diciembre";
const WEEKDAY =
  "monday|tuesday|wednesday|thursday|friday|saturday|sunday|" +
  "lunes|martes|miercoles|jueves|viernes|sabado|domingo";
const DAY = String.raw`\d{1,2}(?:st|nd|rd|th)?`;
const WHEN = new RegExp(
  String.raw`\b(?:\d{1,4}[-/]\d{1,2}[-/]\d{1,4}|${DAY} (?:de |of )?(?:${MONTH}|may)|(?:${MONTH}|may) ${DAY}|(?<=in )may|${MONTH}|(?:${WEEKDAY})s?)\b`,
  "g",
);
const UNIT =
  /\b(?:(?:second|minute|hour|day|week|month|year|segundo|minuto|hora|dia|semana|ano)s?|mes|meses)\b/g;
const NEGATION = /\b(?:not|no|never|cannot|nunca|jamas|tampoco)\b|n't\b/g;
const FILLER =
  /\b(?:now|longer|currently|actually|still|every|always|ahora|actualmente|todavia|siempre)\b/g;
/** Grammar that a search ignores, and that makes another statement. */
const POLAR =
  /\b(?:over|under|before|after|more|until|from|with|mas|antes|despues|hasta|desde|con|sin)\b/g;
/** After these a number is a name: room 12 and room 13 are two rooms. */
const LABEL =
  "room|floor|building|section|article|clause|invoice|order|ticket|site|item|step|phase|form|" +
  "version|tier|level|port|iso|soc|tls|sala|planta|piso|edificio|seccion|articulo|clausula|" +
  "factura|pedido|paso|fase|nivel|puerto";
/** A year that opens a sentence says what it is about. */
const LABELLED = new RegExp(
  String.raw`(?:\b(?:${LABEL}) |^(?:in|en) (?=\d{4}\b)|#|\b[a-z]+-?)\d+(?:\.\d+)*\b`,
  "g",
);

function partsOf(text: string) {
  let rest = normalize(text)
    .replace(/\b(?:can|won)'t\b/g, "not")
    .replace(/(?<=\d):00\b/g, "")
    .replace(/(?<=\d):(?=\d\d\b)/g, ".");
  const take = (pattern: RegExp) => {
    const found = rest.match(pattern) ?? [];
    rest = rest.replace(pattern, " ");
    return found;
  };
  const names = take(LABELLED);
  const when = take(WHEN).map((one) => one.replace(/s$|(?<=\d)(?:st|nd|rd|th)|\b(?:de|of) /g, ""));
  const units = take(UNIT).map((unit) => unit.slice(0, 3));
  const isNegative = take(NEGATION).length % 2 === 1;
  take(FILLER);
  const polar = take(POLAR);
  const figures = figuresIn(rest);
  for (const { written } of figures) rest = rest.replace(written, " ");
  const terms = termsOf(rest, languageOf(text));
  return {
    names,
    subject: [...new Set([...terms, ...names, ...polar])].sort().join(),
    when: when
      .flatMap((one) => one.split(" "))
      .sort()
      .join(),
    units: units.sort().join(),
    isNegative,
    figures,
  };
}

/**
 * Whether two texts are one statement with another number, another day or a negation. When two of
 * these differ they may well agree: "opens at 8 on Monday" and "opens at 9 on Friday".
 */
export function plainlyContradict(one: string, other: string): boolean {
  const [a, b] = [partsOf(one), partsOf(other)];
  if (!a.subject || a.subject !== b.subject) return false;
  const onlyInA = a.figures.filter((x) => !b.figures.some((y) => sameFigure(x, y))).length;
  const onlyInB = b.figures.filter((y) => !a.figures.some((x) => sameFigure(x, y))).length;
  if (onlyInA !== onlyInB || onlyInA > 1 || !a.when !== !b.when) return false;
  const differences = [onlyInA === 1 || a.units !== b.units, a.when !== b.when];
  if (a.isNegative !== b.isNegative) return !differences.includes(true);
  // "Not on Monday" and "not on Friday" can both hold.
  return !a.isNegative && differences.filter(Boolean).length === 1;
}

/** The words with a capital that one text has and the other lacks. */
const namesOnlyIn = (text: string, other: string) => {
  const theirs = new Set(wordsOf(other));
  const capitalised = (text.match(/\p{Lu}[\p{L}\p{N}]*/gu) ?? []).map(fold);
  return capitalised.filter(
    (word) => !theirs.has(word) && termsOf(word, languageOf(text)).length > 0,
  );
};

/**
 * Whether two like texts are about two things, each with its own number or day: "Acme pays 5" and
 * "Globex pays 7". An entailment model takes such a pair for a contradiction.
 */
export function concernOtherThings(one: string, other: string): boolean {
  const [a, b] = [partsOf(one), partsOf(other)];
  if (a.names.join() !== b.names.join()) return true;
  const differ =
    a.when !== b.when || a.figures.some((x) => !b.figures.some((y) => sameFigure(x, y)));
  return differ && namesOnlyIn(one, other).length > 0 && namesOnlyIn(other, one).length > 0;
}
