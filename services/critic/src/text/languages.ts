import { isEnglishOrSpanish, languageOf, termsOf, wordsOf, type Language } from "#search";

/** Common words of the languages most easily taken for English or Spanish, and of neither. */
const NEIGHBOURS = new Set(
  `les des est sont une dans pour avec sur qui pas aux du et ete etait cette pendant apres ans
  nao sao uma um em com pelo pela foi foram seu sua tem ao aos das dos mais tambem anos
  il gli della delle degli che sono nel nella di stato anche anni viene vengono
  der die und ist sind nicht mit von fur wird werden ein eine den dem auf zu im
  het een zijn niet voor wordt worden els amb als aquest aquesta anys`.split(/\s+/),
);
/** Running English or Spanish has more function words than this. A list of names has none. */
const LEAST_GRAMMAR = 0.15;

/** The text's language, if the models were measured in it. */
export function measuredLanguageOf(text: string): Language | undefined {
  const letters = (script: RegExp) => text.match(script)?.length ?? 0;
  if (3 * letters(/[^\P{L}\p{Script=Latin}]/gu) > letters(/\p{L}/gu)) return undefined;
  const words = wordsOf(text);
  const language = languageOf(text, words);
  const grammar = words.length - termsOf(text, language).length;
  // Names keep their "van der" and "di" in any language, and are capitalised around them.
  const lowerCase = wordsOf(text.replace(/(?<=\p{Lu}\p{L}* )\p{Ll}+(?= \p{Lu})/gu, ""));
  const foreign = lowerCase.filter((word) => NEIGHBOURS.has(word)).length;
  if (foreign >= 2 && 2 * foreign > grammar) return undefined;
  if (foreign === 1 && grammar === 0) return undefined;
  return grammar >= LEAST_GRAMMAR * words.length || isEnglishOrSpanish(text) ? language : undefined;
}
