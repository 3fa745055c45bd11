import { fold } from "#search";

/** A month with a day or a year. "03/04/2021" has two readings, and so gives two of these. */
interface CalendarDate {
  readonly written: string;
  readonly day: number | undefined;
  readonly month: number;
  readonly year: number | undefined;
}

const MONTHS = [
  "jan(?:uary)?|enero",
  "feb(?:ruary|rero)?",
  "mar(?:ch|zo)?",
  "apr(?:il)?|abril",
  "mayo?",
  "jun(?:e|io)?",
  "jul(?:y|io)?",
  "aug(?:ust)?|agosto",
  "sept?(?:ember)?|sep?tiembre",
  "oct(?:ober|ubre)?",
  "nov(?:ember|iembre)?",
  "dec(?:ember)?|diciembre",
];
const MONTH_NAMES = MONTHS.map((names) => new RegExp(`^(?:${names})$`));

const DAY = String.raw`(\d{1,2})(?:st|nd|rd|th|o)?\b`;
const SPELLED = new RegExp(
  String.raw`\b(?:${DAY} (?:de |of )?)?(${MONTHS.join("|")})\b\.?(?: ${DAY})?(?: ?,? (?:del? |of )?(\d{4})\b)?`,
  "g",
);
const IN_DIGITS = /\b(?:(\d{4})-(\d\d)-(\d\d)|(\d\d?)[/.-](\d\d?)[/.-](\d{4}))(?!\d)/g;

const plainly = (text: string) => fold(text).replace(/\s+/g, " ");
const numberOf = (digits: string | undefined) => (digits ? Number(digits) : undefined);

function datesIn(text: string): CalendarDate[] {
  const plain = plainly(text);
  const dates: CalendarDate[] = [];
  for (const [written, before, name = "", after, year] of plain.matchAll(SPELLED)) {
    // Alone, "may" and "march" are seldom months.
    if (!(before ?? after ?? year)) continue;
    const month = MONTH_NAMES.findIndex((names) => names.test(name)) + 1;
    const day = numberOf(before ?? after);
    dates.push({ written: written.replace(/\.$/, ""), day, month, year: numberOf(year) });
  }
  for (const [written, isoYear, isoMonth, isoDay, a, b, year] of plain.matchAll(IN_DIGITS)) {
    const add = (day?: string, month?: string) =>
      dates.push({
        written,
        day: Number(day),
        month: Number(month),
        year: Number(isoYear ?? year),
      });
    add(isoDay ?? a, isoMonth ?? b);
    if (!isoYear) add(b, a);
  }
  return dates.filter(({ month }) => month <= 12);
}

const PARTS = ["day", "month", "year"] as const;
const shared = (a: CalendarDate, b: CalendarDate) => PARTS.filter((part) => a[part] && b[part]);
const differences = (a: CalendarDate, b: CalendarDate) =>
  shared(a, b).filter((part) => a[part] !== b[part]).length;

/** "Before June 2021" is true of May, and a span of time may be worked out from its start. */
const RELATIVE =
  /\b(?:before|after|by|since|until|prior to|as of|(?:earlier|later) than|antes del?|despues del?|desde|hasta|para)(?: the| el)? $/;

/** A date that the source nowhere gives, where the quote has one that differs in a single part. */
export function changedDate(claim: string, quote: string, surroundings: () => string) {
  const claimed = datesIn(claim);
  if (claimed.length === 0) return undefined;
  const plain = plainly(claim);
  const quoted = datesIn(quote);
  const stated = [...quoted, ...datesIn(surroundings())];
  const agrees = (a: CalendarDate, others: readonly CalendarDate[]) =>
    others.some((b) => differences(a, b) === 0);
  for (const date of claimed) {
    const readings = claimed.filter(({ written }) => written === date.written);
    if (readings.some((reading) => agrees(reading, stated))) continue;
    if (RELATIVE.test(plain.slice(0, plain.indexOf(date.written)))) continue;
    const other = quoted.find(
      (one) =>
        shared(date, one).length > 1 && differences(date, one) === 1 && !agrees(one, claimed),
    );
    if (other) return { claimed: date.written, quoted: other.written };
  }
  return undefined;
}

/** A text with only the year of each date, since a day would otherwise be read as a figure. */
export const withoutDays = (text: string) =>
  plainly(text)
    .replace(IN_DIGITS, (date) => /\d{4}/.exec(date)?.[0] ?? "")
    .replace(SPELLED, (date) => /\d{4}/.exec(date)?.[0] ?? "");
