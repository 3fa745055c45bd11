import { FUNCTION_WORDS, languageOf, wordsOf, type Language } from "./language.ts";
import { stemOf } from "./terms.ts";

const NO_TERM = -1;

/** A word is often a slice of its text, and would keep all of that in memory. */
const detached = (word: string) => Buffer.from(word).toString();

/** Numbers the stems of some texts. */
export class Lexicon {
  /** By their numbers. */
  readonly stems: string[] = [];
  readonly #numbers = new Map<string, number>();
  readonly #ofWords: Record<Language, Map<string, number>> = { en: new Map(), es: new Map() };

  numberOf(stem: string): number | undefined {
    return this.#numbers.get(stem);
  }

  /** The stem's number, which it is given if it has none. */
  enter(stem: string): number {
    let number = this.#numbers.get(stem);
    if (number === undefined) this.#numbers.set(stem, (number = this.stems.push(stem) - 1));
    return number;
  }

  /** The numbers of `termsOf(text)`. */
  numbersOf(text: string): Uint32Array {
    const words = wordsOf(text);
    const language = languageOf(text, words);
    const known = this.#ofWords[language];
    const numbers: number[] = [];
    for (const word of words) {
      let number = known.get(word);
      if (number === undefined) {
        const own = detached(word);
        number = FUNCTION_WORDS[language].has(own) ? NO_TERM : this.enter(stemOf(own, language));
        known.set(own, number);
      }
      if (number !== NO_TERM) numbers.push(number);
    }
    return new Uint32Array(numbers);
  }
}
