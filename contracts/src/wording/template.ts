// A template has `{name}` for any text, `{name:one/many}` for a count with its noun, and `{name*}`
// for one of the phrases, which is translated too.

export type Language = "en" | "es";
export type Params = Record<string, string>;

/** The English, as the services write it, and the Spanish. */
export type Wordings = Record<string, readonly [en: string, es: string]>;

const SLOT = /\{(\w+)(?:(\*)|:([^/}]+)\/([^}]+))?\}/g;

/** The template's own words, between its slots. */
export const fixedPartsOf = (template: string) => template.replace(SLOT, "\n").split("\n");

export const slotsOf = (template: string) =>
  Array.from(template.matchAll(SLOT), ([, name]) => name);

export const filled = (template: string, params: Params, phrase: (text: string) => string) =>
  template.replace(SLOT, (_, name: string, isPhrase?: string, one?: string, many?: string) => {
    const value = params[name] ?? "";
    if (one) return `${value} ${value === "1" ? one : many}`;
    return isPhrase ? phrase(value) : value;
  });

const escaped = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");

/** Matches the template at `lastIndex`, up to a blank or the end, with a group for each slot. */
export function patternOf(template: string): RegExp {
  let [source, at] = ["", 0];
  for (const { 0: slot, 1: name, 3: one, 4: many, index } of template.matchAll(SLOT)) {
    source += escaped(template.slice(at, index));
    at = index + slot.length;
    if (one) source += `(?<${name}>\\d+) (?:${many}|${one})`;
    else if (at === template.length) source += `(?<${name}>.+)`;
    // Only a quotation may hold several sentences.
    else source += `(?<${name}>${template[at] === '"' ? "." : "(?:(?![.?] ).)"}+?)`;
  }
  return new RegExp(`${source}${escaped(template.slice(at))}(?= |$)`, "ys");
}
