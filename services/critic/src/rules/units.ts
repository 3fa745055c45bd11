import type { Figure } from "#search";

export interface Unit {
  readonly name: string;
  readonly dimension: string;
  /** In the dimension's smallest unit. Absent where no factor converts, as between currencies. */
  readonly size: number | undefined;
}

const DAY = 86_400;

/** Each unit's folded spellings, and its size. Where two begin alike, the longer comes first. */
const SPELLINGS: Record<string, [pattern: string, size?: number][]> = {
  time: [
    ["seconds?|segundos?", 1],
    ["minutes?|minutos?|mins?", 60],
    ["hours?|horas?|h", 3_600],
    ["(?:(?:business|working|calendar) )?days?|dias?", DAY],
    ["weeks?|semanas?", 7 * DAY],
    ["months?|mes|meses", 30.4 * DAY],
    ["years?|años?", 365 * DAY],
    ["decades?|decadas?", 3_650 * DAY],
  ],
  length: [
    ["mm|millimet(?:er|re)s?|milimetros?", 1],
    ["cm|centimet(?:er|re)s?|centimetros?", 10],
    ["met(?:er|re)s?|metros?", 1e3],
    ["kms?|kilomet(?:er|re)s?|kilometros?", 1e6],
    ["inch(?:es)?|pulgadas?", 25.4],
    ["ft|feet|foot|pies", 304.8],
    ["miles?|millas?", 1_609_344],
  ],
  mass: [
    ["mcg|μg|micrograms?|microgramos?", 1],
    ["mg|milligrams?|miligramos?", 1e3],
    ["g|grams?|gramos?", 1e6],
    ["kg|kilos?|kilograms?|kilogramos?", 1e9],
    ["tonnes?|tons?|toneladas?", 1e12],
    ["lbs?", 453_592_370],
  ],
  volume: [
    ["ml|millilit(?:er|re)s?|mililitros?", 1],
    ["l|lit(?:er|re)s?|litros?", 1e3],
    ["gallons?|galon(?:es)?", 3_785],
  ],
  data: [
    ["ki?b|kilobytes?", 1],
    ["mi?b|megabytes?", 1e3],
    ["gi?b|gigabytes?", 1e6],
    ["ti?b|terabytes?", 1e9],
  ],
  power: [
    ["kw|kilowatts?|kilovatios?", 1],
    ["mw|megawatts?|megavatios?", 1e3],
    ["gw|gigawatts?|gigavatios?", 1e6],
  ],
  temperature: [
    ["[°o] ?c|(?:degrees|grados) (?:celsius|centigrados)"],
    ["[°o] ?f|(?:degrees|grados) fahrenheit"],
  ],
  share: [["percentage points?|puntos? porcentual(?:es)?"], ["%|per ?cent|por ciento"]],
  money: [
    ["€|eur|euros?"],
    [String.raw`\$|usd|dollars?|dolar(?:es)?`],
    ["£|gbp|pounds sterling|libras esterlinas"],
    ["¥|yen(?:es)?"],
  ],
};

const UNITS = Object.entries(SPELLINGS).flatMap(([dimension, units]) =>
  units.map(([name, size]): Unit => ({ name, dimension, size })),
);
const ANY_UNIT = UNITS.map(({ name }) => `(${name})`).join("|");
const FOLLOWING = new RegExp(String.raw`^(?: de |[ -])?((?:${ANY_UNIT})(?![\p{L}\p{N}]))`, "u");
const CURRENCY_BEFORE = /([€$£¥]|\b(?:eur|usd|gbp)) ?$/;

/** A figure's unit, with the words for it. */
export function unitOf({ before, after }: Figure): { unit: Unit; written: string } | undefined {
  const [, written, ...groups] = FOLLOWING.exec(CURRENCY_BEFORE.exec(before)?.[1] ?? after) ?? [];
  const unit = UNITS[groups.findIndex(Boolean)];
  return unit && written ? { unit, written } : undefined;
}
