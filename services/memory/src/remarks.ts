import { MEMORY_LIMITS } from "#contracts";
import { fold, sentencesOf } from "#search";

const REMARKS_PER_QUESTION = 5;

const POLITE = String.raw`(?:(?:please|also|and|por favor|y|ademas),? )*`;
const REMEMBER =
  /^(?:(?:please|also|and|por favor|y),? )*(?:remember|keep in mind|recuerda|recuerde|recordá|ten en cuenta)(?: that | que |: ?)(?<what>.+)/isu;
const ANSWER = String.raw`(?:answer|reply|respond|write|cite|quote|responde\w*|contesta\w*|escribe\w*|cita)`;
const SHAPE = String.raw`(?:${ANSWER}|use|give|include|show|keep|be|usa|utiliza|dame|incluye|muestra|uses|incluyas|respondas)`;

/** Words that reach beyond the question in hand. "Answer in Spanish" alone does not. */
const STANDING = new RegExp(
  String.raw`^${POLITE}(?:` +
    String.raw`(?:i|we) (?:always |generally |usually |would |'d )?prefer\b|(?:yo )?(?:siempre )?prefiero\b|preferimos\b|` +
    String.raw`(?:i|we) (?:always )?(?:want|like) (?:my |our |all |your )+answers\b|quiero (?:siempre )?(?:las|mis|tus) respuestas\b|` +
    String.raw`(?:from now on|in (?:the )?future|going forward|a partir de ahora|de ahora en adelante|en adelante),? ${POLITE}(?:always |never |do not |don't |siempre |nunca |no )?${SHAPE}\b|` +
    String.raw`(?:always|never|siempre|nunca) ${SHAPE}\b|${SHAPE} siempre\b|` +
    String.raw`${SHAPE}\b.* (?:from now on|a partir de ahora|de ahora en adelante)\b)`,
);
const HOW_TO_ANSWER = new RegExp(
  String.raw`^${POLITE}(?:answer|reply|respond|responde\w*|contesta\w*) (?:in|with|en|con|briefly|brevemente)\b`,
);

/** Someone else's words, pasted into a question. */
const QUOTED = /"[^"]*"|“[^”]*”|«[^»]*»|```[^]*?```|^>.*$/gm;
/** The question that ends a sentence such as "I prefer short answers, what is the fee?". */
const ASKING =
  /,? ?¿.*|[,;:] (?:(?:so|and|but) )?(?:what|which|who|how|when|where|why|is|are|do|does|can)\b[^]*\?$/isu;

/** Whether a text that a person asked to keep says how they want to be answered. */
export function isPreference(text: string): boolean {
  const plain = fold(text);
  const fits = text.length <= MEMORY_LIMITS.preferenceChars;
  return fits && (STANDING.test(plain) || HOW_TO_ANSWER.test(plain));
}

export interface Remark {
  readonly type: "preference" | "note";
  readonly content: string;
}

/** What a requester asked, in passing, to have remembered. */
export function remarksIn(question: string): Remark[] {
  // Nearly no question has one, and cutting sentences is slow.
  if (
    !/prefer|prefie|rem[ei]|in mind|rec[uo]|en cuenta|always|never|siempre|nunca|now on|future|forward|ahora|adelante|answers|respuestas/i.test(
      question,
    )
  )
    return [];
  const unquoted = question.replace(QUOTED, (quote) => "_".repeat(quote.length));
  const remarks = sentencesOf(unquoted).flatMap(({ start, end }): Remark[] => {
    const own = unquoted.slice(start, end).replace(ASKING, "");
    const sentence = question.slice(start, start + own.length).trim();
    if (own.includes("?") || own.startsWith("_")) return [];
    const what = REMEMBER.exec(sentence)?.groups?.what;
    if (what) {
      const content = what.charAt(0).toUpperCase() + what.slice(1);
      return [{ type: isPreference(content) ? "preference" : "note", content }];
    }
    const isStanding = STANDING.test(fold(own)) && isPreference(sentence);
    return isStanding ? [{ type: "preference", content: sentence }] : [];
  });
  return remarks.slice(0, REMARKS_PER_QUESTION);
}

const ASPECTS = {
  language:
    /\b(?:english|spanish|french|german|portuguese|ingles|español|castellano|frances|aleman)\b/,
  length:
    /\b(?:short|brief|briefly|concise|long|detailed|thorough|breves?|brevemente|cortas?|concisas?|largas?|detalladas?)\b/,
  layout: /\b(?:bullets?|bulleted|paragraphs?|prose|viñetas|parrafos?|prosa)\b/,
  units: /\b(?:metric|imperial|metric[oa]s?|imperiales)\b/,
};
const OF_ANSWERS =
  /\b(?:answers?|repl(?:y|ies)|respon\w+|respuestas?|contest\w+|write|escrib\w+|units|unidades)\b/;

/** What a preference settles about answers. Two that settle the same things cannot both hold. */
export function aspectsOf(preference: string): string {
  const plain = fold(preference);
  if (!OF_ANSWERS.test(plain) && plain.split(" ").length > 5) return "";
  return Object.entries(ASPECTS)
    .flatMap(([aspect, pattern]) => (pattern.test(plain) ? [aspect] : []))
    .join();
}
