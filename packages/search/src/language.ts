import { francAll } from "franc-min";

export type Language = "en" | "es";

const wordSet = (words: string) => new Set(words.split(/\s+/));

// Grammar only, without accents. Published Spanish lists also drop words such as "trabajo",
// "estado" and "país", which questions depend on.
export const FUNCTION_WORDS: Record<Language, ReadonlySet<string>> = {
  en: wordSet(`a about after again against all also am an and another any are as at be because been
    before being between both but by can could did do does doing during each for from had has have
    having he her here hers him his how i if in into is it its itself me might more most must my no
    nor not of off on once only onto or other our out over own s same shall she should so some such
    t than that the their them then there these they this those through to too under until up upon
    very was we were what when where whether which while who whom whose why will with within would
    you your`),
  es: wordSet(`a ademas al algo algun alguna algunas alguno algunos ante antes aquel aquella aqui
    asi aun aunque cada como con contra cual cuales cuando cuanta cuantas cuanto cuantos cuya cuyo de
    debe deben del desde despues donde durante e el ella ellas ello ellos en entre era eran es esa
    esas ese eso esos esta estaba estaban estan estar estas este esto estos estuvo fue fuera fueron
    ha haber habia habian hace hacen hacer hacia han hasta hay he hizo hubo la las le les lo los mas
    me mi mientras mis misma mismo muy ni no nos nuestra nuestras nuestro nuestros o otra otras otro
    otros para pero podria por porque puede pueden puedo que quien quienes se sea segun ser sera
    seria si sido sin sobre son su sus tambien tan tanto te tengo tenia tiene tienen toda todas todo
    todos tras tu tus tuvo u un una unas uno unos y ya yo`),
};

/** Text without these is folded and split several times quicker. */
const BEYOND_ASCII = /[^ -~\t\n]/;

/** Lower case, without accents or ligatures. The ñ stays, since "año" is not "ano". */
export const fold = (text: string) =>
  BEYOND_ASCII.test(text)
    ? text.normalize("NFKD").toLowerCase().replaceAll("n\u0303", "ñ").replace(/\p{M}/gu, "")
    : text.toLowerCase();

export const wordsOf = (text: string): string[] =>
  (BEYOND_ASCII.test(text)
    ? fold(text).match(/[\p{L}\p{N}]+/gu)
    : text.toLowerCase().match(/[a-z0-9]+/g)) ?? [];

export function languageOf(text: string, words = wordsOf(text)): Language {
  let spanish = /[¿¡]/.test(text) ? 2 : 0;
  for (const word of words) {
    spanish += Number(FUNCTION_WORDS.es.has(word)) - Number(FUNCTION_WORDS.en.has(word));
  }
  return spanish > 0 || (spanish === 0 && /[ñáíóú]/i.test(text)) ? "es" : "en";
}

/** How well English or Spanish must fit, as a share of the language that fits best. */
const LEAST_FIT = { long: 0.95, short: 0.55 };
/** Under this, names and numbers sway the guess, so only a clear one counts. */
const LONG_CHARS = 200;

/** False only for a text that is plainly in some other language. */
export function isEnglishOrSpanish(text: string): boolean {
  const guesses = new Map(francAll(text));
  if (guesses.has("und")) return true;
  const fit = Math.max(guesses.get("eng") ?? 0, guesses.get("spa") ?? 0);
  return fit >= LEAST_FIT[text.length < LONG_CHARS ? "short" : "long"];
}
