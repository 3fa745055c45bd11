// Works out an expression, for the researcher's tool and for the critic that recomputes it.
import { invalid } from "#runtime";

/** Binary fractions show in the last digits of a double, so those are left out. */
const DIGITS = 15;
const TOKEN = /(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?|[a-z]\w*|\*\*|\S/g;
const SPELLINGS = new Map(Object.entries({ "**": "^", "×": "*", "÷": "/", "−": "-" }));
const PLAIN_NUMBERS = "Write numbers like 1234.5, with no thousands separator, unit or currency.";

const tidy = (value: number) => Number(value.toPrecision(DIGITS));
const total = (values: number[]) => values.reduce(add);

/** Half goes away from zero, as it does in a spreadsheet. */
function round([value = 0, places = 0]: number[]): number {
  const scale = 10 ** Math.trunc(places);
  return (Math.sign(value) * Math.round(tidy(Math.abs(value) * scale))) / scale;
}

/** Adds at the precision of the larger term, so that 1.1 - 1 is 0.1. */
function add(a: number, b: number): number {
  const places = DIGITS - 1 - Math.floor(Math.log10(Math.max(Math.abs(a), Math.abs(b))));
  return places > 0 && places <= 100 ? Number((a + b).toFixed(places)) : a + b;
}

type Operation = { readonly most: number; readonly of: (values: number[]) => number };
const ofOne = (apply: (value: number) => number) => ({
  most: 1,
  of: ([value = 0]: number[]) => apply(value),
});
const FUNCTIONS = new Map<string, Operation>([
  ["abs", ofOne(Math.abs)],
  ["sqrt", ofOne(Math.sqrt)],
  ["ln", ofOne(Math.log)],
  ["log10", ofOne(Math.log10)],
  ["exp", ofOne(Math.exp)],
  ["floor", ofOne((value) => Math.floor(tidy(value)))],
  ["ceil", ofOne((value) => Math.ceil(tidy(value)))],
  ["round", { most: 2, of: round }],
  ["min", { most: Infinity, of: (values) => Math.min(...values) }],
  ["max", { most: Infinity, of: (values) => Math.max(...values) }],
  ["sum", { most: Infinity, of: total }],
  ["mean", { most: Infinity, of: (values) => total(values) / values.length }],
]);

export const FUNCTION_NAMES = [...FUNCTIONS.keys()].join(", ");

function finite(value: number): number {
  if (Number.isFinite(value)) return value;
  throw invalid("This has no finite value. Look for a division by zero or a huge power.");
}

/** The value of an arithmetic expression. Throws an error that says how to correct it. */
export function evaluate(expression: string): number {
  // It may mark thousands, decimals or the next argument.
  if (/\d,\d/.test(expression))
    throw invalid(`${PLAIN_NUMBERS} Put a space after a comma between arguments.`);
  const tokens = Array.from(
    expression.toLowerCase().matchAll(TOKEN),
    ([token]) => SPELLINGS.get(token) ?? token,
  );
  let at = 0;
  const take = (token: string) => tokens[at] === token && ++at > 0;
  const unexpected = () =>
    invalid(
      at < tokens.length
        ? `"${tokens[at]}" is out of place. ${PLAIN_NUMBERS} Use + - * / ^ % ( ) and ${FUNCTION_NAMES}.`
        : "The expression ends too soon. Look for a missing number or bracket.",
    );

  function sum(): number {
    for (let value = product(); ; value = finite(value)) {
      if (take("+")) value = add(value, product());
      else if (take("-")) value = add(value, -product());
      else return value;
    }
  }

  function product(): number {
    for (let value = signed(); ; value = finite(value)) {
      if (take("*")) value *= signed();
      else if (take("/")) value /= signed();
      else return value;
    }
  }

  function signed(): number {
    if (take("-")) return -signed();
    if (take("+")) return signed();
    const base = finite(operand()) / (take("%") ? 100 : 1);
    return take("^") ? finite(base ** signed()) : base;
  }

  function operand(): number {
    if (take("(")) return closed(sum());
    const token = tokens[at] ?? "";
    if (/^\.?\d/.test(token)) return Number(tokens[at++]);
    const operation = FUNCTIONS.get(token);
    if (!operation || !take(token) || !take("(")) throw unexpected();
    const values = [sum()];
    while (values.length < operation.most && take(",")) values.push(sum());
    return closed(operation.of(values));
  }

  function closed(value: number): number {
    if (!take(")")) throw unexpected();
    return value;
  }

  const value = sum();
  if (at < tokens.length) throw unexpected();
  return Number.isSafeInteger(value) ? value || 0 : tidy(value);
}
