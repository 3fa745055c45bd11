import { sentencesOf } from "#search";
import { isPreference, isStandingWish } from "./preferences.ts";

const STATEMENTS_PER_QUESTION = 5;

/** Nearly no question has such a statement, and cutting sentences is slow. */
const HINT =
  /prefer|prefie|remember|forget|in mind|rec[uo]|olvid|acu[eé]rd|en cuenta|always|never|siempre|nunca|now on|future|forward|ahora|adelante|answers|replies|responses|respuestas/i;
const REMEMBER =
  /^(?:(?:please|also|and|por favor|y),? )*(?:remember|(?:keep|bear) in mind|(?:don['’]t|do not) forget|recuerd[ae]|record[aá]|acu[eé]rdate(?: de)?|no olvides|ten en cuenta)(?: that | que |[:,] ?| (?=(?:I|we|my|our)\b))(?<what>.+)/isu;

/** Someone else's words, pasted into a question. With no closing mark, they run to its end. */
const QUOTED =
  /"[^"]*"|“[^”]*”|«[^»]*»|```[^]*?```|^>.*$|(?<=\b(?:says?|said|wrote|reads|following|below|e-?mail|message|text|document|dice|dijo|escribi[oó]|siguiente|correo|mensaje|texto|documento) ?:\s*)[^\s"“«`>][^]*/gimu;
/** The question that ends a sentence such as "I prefer short answers, what is the fee?". */
const ASKING =
  /,? ?¿.*|[,;:] (?:(?:so|and|but|y|pero) )?(?:what|which|who|how|when|where|why|is|are|do|does|can|qu[eé]|cu[aá]l(?:es)?|qui[eé]n(?:es)?|c[oó]mo|cu[aá]ndo|d[oó]nde|cu[aá]nt[oa]s?|por qu[eé]|hay) [^]*\?$/isu;

export interface UserStatement {
  readonly type: "preference" | "note";
  readonly content: string;
}

/** Each statement, with the words of the question that made it. */
function find(question: string): (UserStatement & { words: string })[] {
  if (!HINT.test(question)) return [];
  const unquoted = question.replace(QUOTED, (quote) => "_".repeat(quote.length));
  const userStatements = sentencesOf(unquoted).flatMap(
    ({ start, end }): ReturnType<typeof find> => {
      const own = unquoted.slice(start, end).replace(ASKING, "");
      const sentence = question.slice(start, start + own.length).trim();
      if (own.includes("?") || own.startsWith("_")) return [];
      const what = REMEMBER.exec(sentence)?.groups?.what;
      if (what) {
        const content = what.charAt(0).toUpperCase() + what.slice(1);
        return [{ type: isPreference(content) ? "preference" : "note", content, words: sentence }];
      }
      return isStandingWish(own.trim())
        ? [{ type: "preference", content: sentence, words: sentence }]
        : [];
    },
  );
  return userStatements.slice(0, STATEMENTS_PER_QUESTION);
}

/** What a requester asked, in passing, to have remembered. */
export const userStatementsIn = (question: string): UserStatement[] =>
  find(question).map(({ type, content }) => ({ type, content }));

/** What is left to research, if the question has such statements and something besides. */
export function withoutUserStatements(question: string): string | undefined {
  const rest = find(question).reduce((text, { words }) => text.replace(words, ""), question);
  return (rest !== question && rest.replace(/^[\s,;:]+/, "").trim()) || undefined;
}
