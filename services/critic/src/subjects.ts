import { termsOf, wordsOf } from "#search";

/** A sentence, and the file name and headings that it stands under. */
export interface Statement {
  readonly text: string;
  readonly label: string;
}

/** How much of the shorter sentence's words the other must have. */
const LEAST_OVERLAP = 0.6;

const NUMBER_WORDS = new RegExp(
  String.raw`\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|never|cannot|` +
    String.raw`uno|dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez|once|doce|trece|catorce|quince|dieci\w+|veint\w+|treinta|\w+enta|cien|\w+cient[oa]s|mil|millon(?:es)?|nunca)\b`,
  "gi",
);
/** "From January, …" and "Under this policy, …" come before the subject. */
const PREAMBLE =
  /^(?:from|as of|since|effective|starting|under|according|per|now|however|currently|a partir|desde|seg[uú]n|ahora|actualmente|conforme)\b[^,]{0,60},(?: \d{4},)?/iu;
/** A year that dates the document, and not what the sentence is about. */
const EDITION =
  /\b(?:(?:19|20)\d\d (?:\w+ )?(?:policy|edition|version|handbook|rules)|(?:pol[ií]tica|edici[oó]n|versi[oó]n|manual|normas?) de (?:19|20)\d\d)\b/giu;

const topicOf = (text: string) =>
  termsOf(text.replace(NUMBER_WORDS, " ")).filter((term) => !/^\d+$/.test(term));

/** Capitalised words that do not open the text, and what a letter or a number labels. */
const namesIn = (text: string) =>
  (text.match(/(?<=[^\s¿¡"'(][\s("']+)\p{Lu}[\p{L}\p{N}]*(?: \d{1,3}\b)?/gu) ?? []).map((name) =>
    wordsOf(name).join(" "),
  );

const mentions = (text: string, name: string) =>
  ` ${wordsOf(text).join(" ")} `.includes(` ${name} `);

const yearsIn = (text: string): string[] => text.match(/\b(?:1[5-9]|20)\d\d\b/g) ?? [];
const withoutYears = (text: string) => text.replace(/\b(?:1[5-9]|20)\d\d\b/g, "");

/**
 * Whether two sentences speak of the same thing, so that a difference between them is a conflict.
 * `alike` means that they have the same words apart from figures and negations.
 */
export function kinshipOf(
  ours: Statement,
  theirs: Statement,
  question: string,
): "alike" | "reworded" | undefined {
  const core = ({ text }: Statement) => text.replace(PREAMBLE, "").replace(EDITION, "").trim();
  const [a, b] = [core(ours), core(theirs)];
  const [termsA, termsB] = [new Set(topicOf(a)), new Set(topicOf(b))];
  const shared = [...termsA].filter((term) => termsB.has(term)).length;
  const fewer = Math.min(termsA.size, termsB.size);
  if (shared < 2 || shared < LEAST_OVERLAP * fewer) return undefined;

  // A sentence usually opens with its subject.
  const [[subjectA = ""], [subjectB = ""]] = [termsA, termsB];
  if (!termsB.has(subjectA) || !termsA.has(subjectB)) return undefined;

  const hasOwnName = (text: string, other: Statement) =>
    namesIn(text).some((name) => !mentions(`${other.label} ${other.text}`, name));
  const figures = (text: string) =>
    [withoutYears(text).match(/\d+/g), text.match(NUMBER_WORDS)].flat();
  // Madrid's figure and Seville's, or 2022's and 2023's, can both be true.
  if (figures(a).join() !== figures(b).join()) {
    if (hasOwnName(a, theirs) || hasOwnName(b, ours)) return undefined;
    const [yearsA, yearsB] = [yearsIn(a), yearsIn(b)];
    if (yearsA.length > 0 && yearsB.length > 0 && yearsA.join() !== yearsB.join()) return undefined;
  }
  const askedOf = namesIn(question).filter((name) => mentions(ours.label, name));
  if (askedOf.some((name) => !mentions(`${theirs.label} ${theirs.text}`, name))) return undefined;
  return shared === fewer ? "alike" : "reworded";
}
