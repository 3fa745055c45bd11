import { WORDS, type Language } from "#exports";
import { Store } from "../store.ts";
import { en } from "./en.ts";
import { es } from "./es.ts";

const ALL = { en: { ...WORDS.en, ...en }, es: { ...WORDS.es, ...es } };

const baseOf = (tag: string) => tag.split("-")[0];

const preferred = [localStorage.getItem("language") ?? "", ...navigator.languages]
  .map(baseOf)
  .find((base) => base === "en" || base === "es");

export const language = new Store<Language>(preferred ?? "en");

/** The interface's words. The whole page renders again when they change. */
export let t = ALL[language.value];
let formats = formatsOf(language.value);
document.documentElement.lang = language.value;

export function switchLanguage(next: Language): void {
  localStorage.setItem("language", next);
  [t, formats] = [ALL[next], formatsOf(next)];
  document.documentElement.lang = next;
  language.set(next);
}

function formatsOf(base: Language) {
  const locale = navigator.languages.find((tag) => baseOf(tag) === base) ?? base;
  const numbers = (options?: Intl.NumberFormatOptions) => new Intl.NumberFormat(locale, options);
  const dates = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat(locale, options);
  const money = { style: "currency", currency: "USD" } as const;
  return {
    number: numbers(),
    percent: numbers({ style: "percent", maximumFractionDigits: 1 }),
    seconds: numbers({ style: "unit", unit: "second", maximumSignificantDigits: 3 }),
    dollars: numbers(money),
    fractions: numbers({ ...money, maximumSignificantDigits: 2 }),
    moment: dates({ dateStyle: "medium", timeStyle: "short" }),
    clock: dates({ timeStyle: "medium", hourCycle: "h23" }),
    day: dates({ month: "short", day: "numeric", timeZone: "UTC" }),
  };
}

export const number = (value: number) => formats.number.format(value);
export const percent = (share: number) => formats.percent.format(share);
export const seconds = (ms: number) => formats.seconds.format(ms / 1_000);
/** Small sums keep their digits, so that a cost is never shown as nothing. */
export const dollars = (usd: number) =>
  formats[usd > 0 && usd < 0.1 ? "fractions" : "dollars"].format(usd);
export const moment = (iso: string) => formats.moment.format(new Date(iso));
export const clock = (iso: string) => formats.clock.format(new Date(iso));
export const day = (iso: string) => formats.day.format(new Date(iso));
