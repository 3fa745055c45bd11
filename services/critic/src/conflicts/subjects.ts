import { figuresIn, languageOf, termsOf, wordsOf } from "#search";

/** A sentence, and where it stands. */
export interface SentenceInContext {
  readonly text: string;
  readonly source: string;
  readonly heading: string;
  readonly passage: string;
}

/** The shorter sentence must be this much of the longer one, in content words. */
const LEAST_SHARE = 0.4;

/** Words that can change between two sentences while their subject stays the same. */
const INTERCHANGEABLE = [
  [
    "keep kept retain retention store hold held preserve",
    "guardar conservar almacenar retener mantener",
  ],
  ["delete erase destroy remove", "borrar eliminar destruir suprimir"],
  ["get receive entitled", "recibir disponer derecho"],
  ["need require mandatory optional", "necesitar requerir exigir obligatorio opcional"],
  ["allowed permitted forbidden prohibited banned", "permitido prohibido"],
  ["employees staff workers", "empleados personal trabajadores"],
  ["hotel accommodation lodging", "hotel alojamiento hospedaje"],
  ["holiday vacation", "vacaciones"],
  ["meals food", "comidas manutención"],
  ["customers clients", "clientes"],
  ["vendors suppliers", "proveedores"],
  ["submit file send", "presentar enviar entregar"],
  ["report notify", "notificar comunicar"],
  ["reply respond response answer", "responder respuesta contestar"],
  ["change rotate renew replace", "cambiar renovar"],
  ["minutes hours days weeks months years", "minutos horas día días semanas mes meses año años"],
];
const GROUPS = new Map(
  INTERCHANGEABLE.flatMap(([english = "", spanish = ""], group) =>
    [...termsOf(english, "en"), ...termsOf(spanish, "es")].map((stem) => [stem, `#${group}`]),
  ),
);
/** The Spanish stemmer leaves the plural of a word such as "taxis". */
export const grouped = (stem: string) => GROUPS.get(stem) ?? stem.replace(/(?<=...[^s])s$/, "");
const FILLERS = new Set(["never", "cannot", "now", "one", "nunca", "ahora"]);

const YEAR = /^(?:1[5-9]|20)\d\d$/;
/** "From January, …" and "Under this policy, …" come before the subject. */
const PREAMBLE =
  /^(?:from|as of|since|effective|starting|under|according|per|now|however|currently|a partir|desde|seg[uú]n|ahora|actualmente|conforme)\b[^,]{0,60},(?: \d{4},)?/iu;
/** A year that dates the document, and not what the sentence is about. */
const EDITION =
  /\b(?:(?:19|20)\d\d (?=(?:\w+ )?(?:policy|edition|version|handbook|rules))|(?<=(?:pol[ií]tica|edici[oó]n|versi[oó]n|manual|normas?)) de (?:19|20)\d\d\b)/giu;
/** A name after these is what the sentence asserts, and not whom it is about. */
const ASSERTED_NAME = /\b(?:is|are|was|by|es|son|fue|por|is in|est[aá] en)(?: \p{Lu}\p{L}*)+\.?$/u;
const CLAUSE_BREAK = /[,;] | (?:and|but|y|pero) /g;
/** The number that labels a sentence's subject, as in "Room 12" or "The Tier 2 plan". */
const LABEL =
  /^(?:(?:The|El|La) \p{L}+ |(?:\p{Lu}\p{L}* )+)(?<!^(?:The|In|On|El|La|En) )(\d{1,4}) /u;
export const PRONOUN = /^(?:it|its|he|his|she|her|they|their|this|these|él|ella|ellos|su|sus)\s/iu;

const BOUND =
  /\b(?:at least|at most|up to|over|within|(?:no )?more than|al menos|como m[ií]nimo|como m[aá]ximo|hasta|m[aá]s de) /giu;
const OBLIGATION =
  /\b(?:must|shall|may|can|needs?|require[sd]?|deben?|pueden?|necesitan?|requieren?)\b/i;

/** The part of a sentence that says what it is about, up to the end of its first figure's clause. */
export function coreOf({ text }: Pick<SentenceInContext, "text">): string {
  const bare = text.replace(PREAMBLE, "").replace(EDITION, "").replace(ASSERTED_NAME, "").trim();
  const breaks = Array.from(bare.matchAll(CLAUSE_BREAK), ({ index }) => index);
  const end = breaks.find((index) => figuresIn(bare.slice(0, index)).some(isAmount));
  return bare.slice(0, end);
}

const isAmount = ({ written }: { written: string }) => !YEAR.test(written);

/** The stems of a sentence's content words, in order and without its figures. */
export function topicOf(text: string): string[] {
  const numeric = new Set(figuresIn(text).flatMap(({ written }) => wordsOf(written)));
  const words = wordsOf(text).filter((word) => !numeric.has(word) && !FILLERS.has(word));
  const stems = termsOf(words.join(" "), languageOf(text));
  return [...new Set(stems.map(grouped))];
}

/** A quick first test: a sentence on the same subject has at least our first content word. */
export function namesSubjectOf(ours: SentenceInContext): (text: string) => boolean {
  const [first = ""] = topicOf(coreOf(ours));
  // A stem keeps its word's initial, which spares stemming most words.
  const initial = first.startsWith("#") ? "" : first.charAt(0);
  return (text) => {
    const words = wordsOf(text)
      .filter((word) => word.startsWith(initial))
      .join(" ");
    return [...termsOf(words, "en"), ...termsOf(words, "es")].map(grouped).includes(first);
  };
}

const mentions = ({ source, heading, text }: SentenceInContext, name: string) =>
  wordsOf(name).every((word) => wordsOf(`${source} ${heading} ${text}`).includes(word));

/**
 * Whether two sentences speak of the same thing, so that a difference between them is a conflict.
 * It errs towards no: the figures for managers and for interns can both be true.
 */
export function haveSameSubject(
  ours: SentenceInContext,
  theirs: SentenceInContext,
  question: string,
): boolean {
  const [a, b] = [coreOf(ours), coreOf(theirs)];
  const [fewer = [], more = []] = [topicOf(a), topicOf(b)].sort((x, y) => x.length - y.length);
  if (fewer.length < Math.max(2, LEAST_SHARE * more.length)) return false;
  // One may say more than the other, but not before its subject: "Draft invoices…".
  if (!fewer.every((term) => more.includes(term)) || !fewer.includes(more[0] ?? "")) return false;

  return couldShareSubject(ours, theirs, question, fewer.length === more.length);
}

/** False if labels, years, headings or the question's names show two subjects. */
export function couldShareSubject(
  ours: SentenceInContext,
  theirs: SentenceInContext,
  question: string,
  sameTerms = false,
): boolean {
  const [a, b] = [coreOf(ours), coreOf(theirs)];
  const [labelA, labelB] = [a, b].map((text) => LABEL.exec(text)?.[1]);
  if (labelA && labelB && labelA !== labelB) return false;
  if (areOfOtherYears(a, b, sameTerms)) return false;

  const isAboutAnother = (one: SentenceInContext, other: SentenceInContext) =>
    namesOfHeading(one).some((name) => !mentions(other, name));
  if (isAboutAnother(ours, theirs) && isAboutAnother(theirs, ours)) return false;
  if ([a, b].some((text) => PRONOUN.test(text)) && ours.heading !== theirs.heading) return false;
  const askedOf: string[] = question.match(/(?<=\S )\p{Lu}\p{L}+/gu) ?? [];
  return askedOf.every((name) => !mentions(ours, name) || mentions(theirs, name));
}

/** "It opened in 1989" and "in 1990" disagree. "The 1989 season" and "the 1990 season" do not. */
function areOfOtherYears(a: string, b: string, sameTerms: boolean): boolean {
  const figures = (text: string, amounts: boolean) =>
    figuresIn(text)
      .flatMap((figure) => (isAmount(figure) === amounts ? figure.readings : []))
      .join();
  const [yearsA, yearsB] = [figures(a, false), figures(b, false)];
  if (!yearsA || !yearsB || yearsA === yearsB) return false;
  const labels = /^\S+ \d{4}\b|\b(?:the|a|an) \d{4}\b/i;
  return !sameTerms || figures(a, true) !== figures(b, true) || labels.test(a) || labels.test(b);
}

/** The words of a heading that its passage treats as a name, as a town's page does the town's. */
const namesOfHeading = ({ heading, passage }: SentenceInContext) =>
  (heading.match(/\p{Lu}\p{L}+/gu) ?? []).filter(
    (word) => passage.includes(word) && !passage.includes(word.toLowerCase()),
  );

/**
 * Two sentences as they should be compared. "At least five" does not deny "at least seven", but two
 * rules that set those limits disagree, so a bound that they share is dropped.
 */
export function comparable(a: string, b: string): [string, string] {
  const bounds = (text: string) => text.toLowerCase().match(BOUND)?.join();
  const areRules = OBLIGATION.test(a) && OBLIGATION.test(b) && bounds(a) === bounds(b);
  return areRules ? [a.replace(BOUND, ""), b.replace(BOUND, "")] : [a, b];
}
