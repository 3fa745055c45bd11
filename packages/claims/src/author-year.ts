// Citations such as "(Lee & Ruiz, 2021)" and "Lee (2021)", which a reference list resolves.
import { wordsOf } from "#search";
import type { Target } from "./markdown.ts";

const YEAR = String.raw`(?:(?:1[5-9]|20)\d\d[a-z]?|n\.d\.|s\. ?f\.)`;
const WORD = String.raw`\p{Lu}[\p{L}'’.-]{0,30}`;
const JOINER = String.raw`(?:and|&|y|e|of|for|de|del|la|van|von|der)`;
const OTHERS = String.raw`(?: et al\.?| y cols?\.)?`;
const PAGES = String.raw`(?:[,:] ?(?:pp?|p[aá]gs?|para|ch|cap)?\.? ?[\d–-]{1,12})?`;
const authors = (gap: string) => `${WORD}(?:${gap}(?:${JOINER} ){0,2}${WORD}){0,6}${OTHERS}`;

const ONE_WORK = new RegExp(
  String.raw`^(?:(?:see(?: also)?|e\.g\.,?|cf\.|v[eé]ase|ver) )?(${authors(",? ")})(,?) (${YEAR}(?:, ${YEAR})*)${PAGES}$`,
  "u",
);
const NARRATIVE = new RegExp(String.raw`(?<!\p{L})(${authors(" ")}) \((${YEAR})${PAGES}\)`, "gu");
const FIRST_YEAR = new RegExp(String.raw`(?<![\w/-])${YEAR}(?![\w/])`, "u");
/** "(March, 2021)" is a date. */
const MONTH =
  /^(?:jan(?:uary)?|feb(?:ruary)?|march|april|may|june|july|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|spring|summer|autumn|fall|winter)\.?$/i;
const UNNAMING = new Set("and y e of for the de del la et al col cols s".split(" "));

const namesIn = (text: string) => wordsOf(text).filter((word) => !UNNAMING.has(word));

export const hasYear = (entry: string) => FIRST_YEAR.test(entry);

export interface Work {
  /** Its entry in the reference list. */
  readonly text: string;
  readonly target: Target;
}

/** The work by these authors in this year, or why it is unclear. Undefined if none is listed. */
export type FindWork = (authors: string, year: string) => Target | undefined;

export function workFinder(works: readonly Work[]): FindWork {
  const byYear = new Map<string, { names: string[]; target: Target }[]>();
  for (const { text, target } of works) {
    const { 0: year = "", index } = FIRST_YEAR.exec(text) ?? {};
    const listed = byYear.get(year) ?? [];
    listed.push({ names: namesIn(text.slice(0, index)), target });
    byYear.set(year, listed);
  }
  return (written, year) => {
    const cited = namesIn(written);
    const matching = (byYear.get(year) ?? []).filter(
      ({ names }) =>
        (cited.length > 0 && cited.every((name) => names.includes(name))) ||
        cited.join() === names.map((name) => name.charAt(0)).join(""),
    );
    // "Lee" is the work that Lee leads, before one that Lee only took part in.
    const leading = matching.filter(({ names }) => names[0] === cited[0]);
    const [work, second] = leading.length > 0 ? leading : matching;
    return second
      ? { broken: `The report has two references for ${written}, ${year}.` }
      : work?.target;
  };
}

/** Replaces each citation. `cite` is given the authors' names where the sentence needs them. */
export function replaceAuthorYear(
  text: string,
  find: FindWork,
  cite: (target: Target, words?: string) => string,
): string {
  function worksIn(citation: string): Target[] | undefined {
    const [, names = "", comma, years] = ONE_WORK.exec(citation.trim().replace(/\s+/g, " ")) ?? [];
    if (!years || MONTH.test(names)) return undefined;
    const found = years.split(", ").map((year) => find(names, year));
    // Without its comma, "(Paris 2024)" is a citation only if the list says so.
    if (!comma && !names.includes(" et al") && found.includes(undefined)) return undefined;
    return found.map((one) => one ?? { broken: `The report has no reference ${names}, ${years}.` });
  }
  return text
    .replace(/[([]([^()[\]]{6,400})[)\]]/g, (all, inner: string) => {
      const works = inner.split(";").map(worksIn);
      if (works.includes(undefined)) return all;
      const marks = works.flatMap((targets = []) => targets.map((target) => cite(target)));
      // A line that ended inside it still counts, but leaves no space.
      return marks.join("") + "\v".repeat(inner.split("\n").length - 1);
    })
    .replace(NARRATIVE, (all, written: string, year: string) => {
      // The capital of a sentence's first word may have been taken for a name's.
      const words = written.split(" ");
      for (let from = 0; from < words.length; from++) {
        const names = words.slice(from).join(" ");
        const target = /^\p{Lu}/u.test(names) && find(names, year);
        if (target) return [...words.slice(0, from), cite(target, names)].join(" ");
      }
      return all;
    });
}
