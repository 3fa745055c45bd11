import { fold } from "./language.ts";

const MONTHS = [
  "january|jan|enero",
  "february|feb|febrero",
  "march|mar|marzo",
  "april|apr|abril",
  "may|mayo",
  "june|jun|junio",
  "july|jul|julio",
  "august|aug|agosto",
  "september|sept|sep|septiembre|setiembre",
  "october|oct|octubre",
  "november|nov|noviembre",
  "december|dec|diciembre",
];
const YEAR = String.raw`(?<year>(?:19|20)\d\d)`;
const MONTH = String.raw`(?<![a-z])(?<name>${MONTHS.join("|")})\.?`;
const DAY = String.raw`(?<day>[0-3]?\d)(?:st|nd|rd|th)?`;

/** Most exact first. 01/02/2024 gives only its year, since its month could be either number. */
const FORMS = [
  String.raw`${YEAR}[-_.]?(?<month>0[1-9]|1[0-2])[-_.]?(?<day>0[1-9]|[12]\d|3[01])`,
  String.raw`${DAY} (?:of |de )?${MONTH},? (?:del? )?${YEAR}`,
  String.raw`${MONTH} ${DAY},? ${YEAR}`,
  String.raw`${MONTH}[ _-](?:del? )?${YEAR}`,
  String.raw`${YEAR}-(?<month>0[1-9]|1[0-2])`,
  YEAR,
].map((form) => new RegExp(String.raw`(?<!\d)${form}(?!\d)`));

/** In running text, a date is the document's own only after words such as these. */
const DATING =
  /\b(?:effective|in force|updated|revised|published|issued|approved|adopted|dated?|version|edition|as of|valid from|vigente|vigencia|en vigor|actualiza\w+|revisad[oa]|publicad[oa]|aprobad[oa]|fecha|edicion)\b.{0,50}/g;
const OPENING_CHARS = 500;

function dateIn(text: string): string | undefined {
  const folded = fold(text);
  const { year, month, name, day } =
    FORMS.map((form) => form.exec(folded)).find(Boolean)?.groups ?? {};
  const number = name ? MONTHS.findIndex((names) => names.split("|").includes(name)) + 1 : month;
  return (
    year && [year, number, day].flatMap((n) => (n ? String(n).padStart(2, "0") : [])).join("-")
  );
}

/** When a document is from, as YYYY, YYYY-MM or YYYY-MM-DD, if its name or its opening says. */
export function dateOf(source: string, opening: { heading: string; text: string }) {
  const text = fold(opening.text.slice(0, OPENING_CHARS));
  const dating = text.match(DATING) ?? [];
  const datelines = text
    .split("\n")
    .filter((line) => /^[^\d]{0,20}[\w ,/-]{4,30}$/.test(line.trim()) && /\d{4}\W*$/.test(line));
  const folders = source.split("/").reverse();
  const dates = [folders[0] ?? "", opening.heading, ...dating, ...datelines, ...folders].flatMap(
    (place) => dateIn(place) ?? [],
  );
  // The name may give the year, and the text the day of that year.
  return dates
    .filter((date) => date.startsWith(dates[0] ?? ""))
    .sort((a, b) => b.length - a.length)[0];
}
