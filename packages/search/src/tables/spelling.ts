// One spelling for what questions and tables write in several ways.
import { fold } from "../language.ts";

export const NUMERALS = [
  "zero|cero",
  "one|first|1st|primer[oa]?",
  "two|second|2nd|dos|segund[oa]",
  "three|third|3rd|tres|tercer[oa]?",
  "four|fourth|4th|cuatro|cuart[oa]",
  "five|fifth|5th|cinco|quint[oa]",
  "six|sixth|6th|seis",
  "seven|seventh|7th|siete",
  "eight|eighth|8th|ocho",
  "nine|ninth|9th|nueve",
  "ten|tenth|10th|diez",
  "eleven",
  "twelve|doce",
].map((names) => new RegExp(`^(?:${names})$`));

const month = (number: string) => ` month${Number(number)} `;
const quarter = (_: string, ordinal: string) =>
  ` q${/^\d$/.test(ordinal) ? ordinal : NUMERALS.findIndex((names) => names.test(fold(ordinal)))} `;

/** Where a date's order is unknown, it stands for both of its months. */
function dateWords(_: string, first: string, second: string, year: string): string {
  const [a, b] = [Number(first), Number(second)];
  const day =
    a > 12 ? `${month(second)}${a}` : b > 12 ? `${month(first)}${b}` : month(first) + month(second);
  return `${day} ${year.length === 2 ? `20${year}` : year} `;
}

const withPeriods = (text: string) =>
  text
    .replace(/\b(\d{4})-(\d\d)-(\d\d)\b/g, (_, y, m: string, d) => `${month(m)}${Number(d)} ${y}`)
    .replace(/\b(\d\d?)[/.-](\d\d?)[/.-](\d{4}|(?<=\/)\d\d)\b/g, dateWords)
    .replace(/\b(19|20)(\d\d)[-–/](\d\d)\b/g, (_, c, y: string, next: string) =>
      Number(next) > Number(y) ? `${c}${y} ${c}${next}` : `${c}${y}${month(next)}`,
    )
    .replace(/\bFY ?['’]?(?:20)?(\d\d)\b/gi, "fiscal 20$1")
    .replace(
      /\b(first|second|third|fourth|1st|2nd|3rd|4th|primer|segundo|tercer|cuarto)[ -](?:fiscal )?(?:quarter|trimestre)\b/gi,
      quarter,
    )
    .replace(/\b(?:Q([1-4])|([1-4])[QT]) ?[-'’]?(?:20)?(\d\d)\b/g, " q$1$2 20$3 ")
    .replace(/\b(?:[Qq]uarter |[Tt]rimestre |T)([1-4])\b/g, quarter)
    .replace(/\b([1-4])[QT]\b/g, quarter)
    .replace(/\b(?:(?:last|final) quarter|[uú]?ltimo trimestre)(?= (?:of|de) )/gi, "q4")
    .replace(/\b(?:three months|(?:13|thirteen) weeks|tres meses)\b/gi, "quarter")
    .replace(/\b(?:twelve months|5[23] weeks|doce meses|(?:full|whole)[ -]year)\b/gi, "year")
    .replace(
      /\b(?:year[- ]end|(?:end|close) of|(?:cierre|fin|final(?:es)?) de)(?= \d{4})/gi,
      "yearend",
    )
    .replace(/\b(?:mid|middle of|mediados de)[- ](?=\d{4})/gi, "midyear ")
    .replace(/\b(prior|current)-year\b/gi, "$1")
    .replace(/\b(?:first half|primer semestre|H1)\b/gi, "six months")
    .replace(/\b(?:year[- ]to[- ]date|to[- ]date|so far|hasta la fecha)\b/gi, "ytd")
    .replace(/\b(?:year[- ]o(?:ver|n)[- ]year|y\/y|yoy|interanual)\b/gi, "yoy change")
    .replace(/\b(?:quarter[- ]o(?:ver|n)[- ]quarter|q\/q|qoq|intertrimestral)\b/gi, "qoq change")
    .replace(/(?<=\S )May\b|^May\b(?! \p{L})|\bMAY\b/gu, "mayo");

const withSigns = (text: string) =>
  text
    .replace(
      /\b(?:per cent|percentages?|por ciento|porcentajes?|pct|how much of)\b|%/gi,
      " percent ",
    )
    .replace(/\bm[aá]s de\b|[>≥]|(?<=\d ?)\+|\b(?:o|y) m[aá]s\b/gi, " over ")
    .replace(/[<≤]/g, " under ")
    .replace(/(?<![\d,.])['’]?000['’]?s?\b/g, " thousand ")
    .replace(/(?<=\d)[,.](?=\d{3}\b)/g, "")
    .replace(/\/min\b/g, " minute")
    .replace(/\$/g, " dollar ")
    .replace(/€/g, " euro ")
    .replace(/£/g, " pound ")
    .replace(/\bno\.|\bn\.?[º°]|^n ?=?$|#/gi, " number ")
    .replace(/\bk?m[²2]|\b(?:square \p{L}+|\p{L}+ cuadrados)/giu, " area ");

const withPhrases = (text: string) =>
  text
    .replace(/\b(?:take|takes|took|taken|taking) part\b/gi, "participate")
    .replace(/\b(?:both sexes|all ages|ambos sexos|todas las edades)\b/gi, "total")
    .replace(/\bby how much\b|\b(?:higher|lower)(?= .*than\b)/gi, "change")
    .replace(/\bhow many\b|\bcu[aá]nt[oa]s\b/gi, "number of")
    .replace(/\bhow (?:long|quickly|soon|fast)\b|\bcu[aá]nto tiempo\b/gi, "howlong of")
    // It is no kind of sales.
    .replace(
      /\b(?:costs? of (?:sales|revenues?|goods sold)|cost[eo] de (?:las )?ventas)\b/gi,
      "cost cogs",
    )
    .replace(/\bnon(?=\p{L}{3})/giu, "non ")
    .replace(/\b(\p{Lu}{1,2})&(\p{Lu})\b/gu, "$1$2")
    .replace(/\b(?:\p{Lu}\.){2,}/gu, (initials) => initials.replaceAll(".", ""))
    // Footnote marks, a plural in brackets, and a word that a line's end has split.
    .replace(/\^\d+|(?<=\p{Ll}{3})(?<!month)\d(?:,\d)?\b|[¹²³⁴-⁹]|(?<=\p{L})\(e?s\)/gu, "")
    .replace(/(?<=\p{Ll})- (?=\p{Ll})/gu, "");

export const spelledOut = (text: string) => withPhrases(withSigns(withPeriods(text)));

/** The code of each country whose name is one word, by its English and its Spanish name. */
export function countryCodes(): Map<string, string> {
  const letters = Array.from({ length: 26 }, (_, n) => String.fromCharCode(65 + n));
  const codes = letters.flatMap((first) => letters.map((second) => first + second));
  return new Map(
    ["en", "es"].flatMap((language) => {
      const names = new Intl.DisplayNames(language, { type: "region", fallback: "none" });
      return codes.map((code) => [fold(names.of(code) ?? ""), code] as const);
    }),
  );
}
