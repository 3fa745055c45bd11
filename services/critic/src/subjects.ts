import { figuresIn, languageOf, termsOf, wordsOf } from "#search";

/** A sentence, and where it stands. */
export interface Statement {
  readonly text: string;
  readonly source: string;
  readonly heading: string;
  readonly passage: string;
}

/** How much of the shorter sentence's words, and of the longer one's, the other must have. */
const LEAST_OVERLAP = { shorter: 0.6, longer: 0.3 };
/** A sentence's subject is among its first content words. */
const SUBJECT_TERMS = 3;

const YEAR = /^(?:1[5-9]|20)\d\d$/;
/** "From January, …" and "Under this policy, …" come before the subject. */
const PREAMBLE =
  /^(?:from|as of|since|effective|starting|under|according|per|now|however|currently|a partir|desde|seg[uú]n|ahora|actualmente|conforme)\b[^,]{0,60},(?: \d{4},)?/iu;
/** A year that dates the document, and not what the sentence is about. */
const EDITION =
  /\b(?:(?:19|20)\d\d (?=(?:\w+ )?(?:policy|edition|version|handbook|rules))|(?<=(?:pol[ií]tica|edici[oó]n|versi[oó]n|manual|normas?)) de (?:19|20)\d\d\b)/giu;
/** A name after these is what the sentence asserts, and not whom it is about. */
const ASSERTED_NAME = /\b(?:is|are|was|by|es|son|fue|por|is in|est[aá] en)(?: \p{Lu}\p{L}*)+\.?$/u;
/** The number that labels a sentence's subject, as in "Room 12" or "The Tier 2 plan". */
const LABEL =
  /^(?:(?:The|El|La) \p{L}+ |(?:\p{Lu}\p{L}* )+)(?<!^(?:The|In|On|El|La|En) )(\d{1,4}) /u;
const PRONOUN = /^(?:it|its|he|his|she|her|they|their|this|these|él|ella|ellos|su|sus)\s/iu;

/** The stems of a sentence's content words, in order and without its figures. */
function topicOf(text: string): string[] {
  const numeric = new Set(figuresIn(text).flatMap(({ written }) => wordsOf(written)));
  const words = wordsOf(text).filter((word) => !numeric.has(word));
  return [...new Set(termsOf(words.join(" "), languageOf(text)))];
}

/** Capitalised words that do not open the text. */
const namesIn = (text: string): string[] =>
  text.match(/(?<=[^\s¿¡"'(][\s("']{1,3})\p{Lu}[\p{L}\p{N}]*/gu) ?? [];

function mentions({ source, heading, text }: Statement, name: string): boolean {
  const words = wordsOf(`${source} ${heading} ${text}`);
  return wordsOf(name).every((word) => words.includes(word));
}

/**
 * Whether two sentences speak of the same thing, so that a difference between them is a conflict.
 * It errs towards no: Madrid's figure and Seville's, or 2022's and 2023's, can both be true.
 */
export function haveSameSubject(ours: Statement, theirs: Statement, question: string): boolean {
  const core = ({ text }: Statement) => text.replace(PREAMBLE, "").replace(EDITION, "").trim();
  const [a, b] = [core(ours), core(theirs)];
  const [termsA, termsB] = [topicOf(a), topicOf(b)];
  const shared = termsA.filter((term) => termsB.includes(term)).length;
  const [fewer, more] = [
    Math.min(termsA.length, termsB.length),
    Math.max(termsA.length, termsB.length),
  ];
  if (shared < Math.max(2, LEAST_OVERLAP.shorter * fewer, LEAST_OVERLAP.longer * more))
    return false;

  const opensBoth = ([subject = ""]: string[], other: string[]) =>
    other.slice(0, SUBJECT_TERMS).includes(subject);
  if (!opensBoth(termsA, termsB) || !opensBoth(termsB, termsA)) return false;

  const hasOwnName = (text: string, other: Statement) =>
    namesIn(text.replace(ASSERTED_NAME, "")).some((name) => !mentions(other, name));
  if (hasOwnName(a, theirs) && hasOwnName(b, ours)) return false;
  const [labelA, labelB] = [a, b].map((text) => LABEL.exec(text)?.[1]);
  if (labelA && labelB && labelA !== labelB) return false;
  if (areOfOtherYears(a, b, shared === more)) return false;

  const isAboutAnother = (one: Statement, other: Statement) =>
    namesOfHeading(one).some((name) => !mentions(other, name));
  if (isAboutAnother(ours, theirs) && isAboutAnother(theirs, ours)) return false;
  if ([a, b].some((text) => PRONOUN.test(text)) && ours.heading !== theirs.heading) return false;
  return namesIn(question).every((name) => !mentions(ours, name) || mentions(theirs, name));
}

/** "It opened in 1989" and "in 1990" disagree. "The 1989 season" and "the 1990 season" do not. */
function areOfOtherYears(a: string, b: string, sameTerms: boolean): boolean {
  const figures = (text: string, years: boolean) =>
    figuresIn(text)
      .flatMap(({ written, readings }) => (YEAR.test(written) === years ? readings : []))
      .join();
  const [yearsA, yearsB] = [figures(a, true), figures(b, true)];
  if (!yearsA || !yearsB || yearsA === yearsB) return false;
  const labels = /^\S+ \d{4}\b|\b(?:the|a|an) \d{4}\b/i;
  return !sameTerms || figures(a, false) !== figures(b, false) || labels.test(a) || labels.test(b);
}

/** The words of a heading that its passage treats as a name, as a town's page does the town's. */
const namesOfHeading = ({ heading, passage }: Statement) =>
  (heading.match(/\p{Lu}\p{L}+/gu) ?? []).filter(
    (word) => passage.includes(word) && !passage.includes(word.toLowerCase()),
  );
