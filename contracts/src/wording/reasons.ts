// The code of each reason, gap and error, and its words in each language. Results store only the
// English, and codes are read from it. So the results of every version have them, and a quote
// that is erased from a reason leaves no copy among its parameters.
import { ANSWERS } from "./answers.ts";
import { ENDINGS } from "./endings.ts";
import { ERRORS } from "./errors.ts";
import { FILES } from "./files.ts";
import { PHRASES } from "./phrases.ts";
import {
  filled,
  fixedPartsOf,
  patternOf,
  type Language,
  type Params,
  type Wordings,
} from "./template.ts";
import { VERDICTS } from "./verdicts.ts";

export const REASONS = { ...VERDICTS, ...ANSWERS, ...ENDINGS, ...FILES, ...ERRORS };
export type ReasonCode = keyof typeof REASONS;

/** One sentence of a reason. What a model, a person or another server wrote has no code. */
export type ReasonPart = { code: ReasonCode; params: Params } | { text: string };

/** Well over any reason of ours. It bounds the time that reading can take. */
const MOST_CHARS = 2_000;
/** A report puts a dash between a question and why it has no answer. */
const SENTENCE = /—(?= )|.+?(?:[.?!]["”]?(?= )|(?= — )|$)/sy;

/** Finds the template that fits at a place. The one with the most words of its own comes first. */
function readerOf<Table extends Wordings>(table: Table) {
  const weightOf = (template: string) => template.replace(/\{\w+\*?\}/g, "").length;
  const entries = Object.entries(table)
    .sort(([, [a]], [, [b]]) => weightOf(b) - weightOf(a))
    .map(([code, [en]]) => ({
      code: code as keyof Table,
      fixed: fixedPartsOf(en),
      pattern: patternOf(en),
    }));
  return (text: string, at = 0) => {
    for (const { code, fixed, pattern } of entries) {
      if (!fixed.every((words) => text.includes(words, at))) continue;
      pattern.lastIndex = at;
      const match = pattern.exec(text);
      if (match) return { code, params: { ...match.groups }, end: pattern.lastIndex };
    }
    return undefined;
  };
}

const [reasonAt, phraseAt] = [readerOf(REASONS), readerOf(PHRASES)];

export function partsOfReason(reason: string): ReasonPart[] {
  if (reason.length > MOST_CHARS) return [{ text: reason }];
  const parts: ReasonPart[] = [];
  for (let at = 0; at < reason.length;) {
    const found = reasonAt(reason, at);
    SENTENCE.lastIndex = at;
    const text = found
      ? reason.slice(at, found.end)
      : (SENTENCE.exec(reason)?.[0] ?? reason.slice(at));
    parts.push(found ? { code: found.code, params: found.params } : { text });
    at += text.length + 1;
  }
  return parts;
}

export function reasonFrom(parts: readonly ReasonPart[], language: Language = "en"): string {
  const column = language === "en" ? 0 : 1;
  function phrase(text: string): string {
    const found = phraseAt(text);
    return found?.end === text.length
      ? filled(PHRASES[found.code][column], found.params, String)
      : text;
  }
  return parts
    .map((part) =>
      "text" in part ? part.text : filled(REASONS[part.code][column], part.params, phrase),
    )
    .join(" ");
}

/** A reason that was given in English, in the reader's language. */
export const reasonIn = (language: Language, reason: string) =>
  language === "en" ? reason : reasonFrom(partsOfReason(reason), language);
