// What kind of short answer a question asks for.
import type { AnswerType, Assignment } from "#contracts";
import { fold } from "#search";

const YES_OR_NO =
  /^(?:(?:is|are|was|were|do|does|did|has|have|had|can|could|may|must|shall|should|will|would)(?:n['’]?t)?|(?:please )?(?:confirm|confirme|indi(?:cate|que) (?:whether|if|si)))\b/;
/** "Can you describe…" is a polite order. */
const ORDER =
  /^(?:(?:can|could|would|will) you |(?:puede|podria)n? )?(?:please |por favor,? )?(describ|explain|expli(?:que|car)|list|enumer|name|nombr|state|specify|especifi|indi[cq]|detail|detall|provide (?:a )?(?:list|details))/;
const ASKS_ENGLISH = /\b(?:who|whom|whose|what|when(?:ce)?|where|which|why|how)\b/;
/** Only the accent tells "cuándo" from "cuando", except as the first words. */
const ASKS_SPANISH =
  /(?<!\p{L})(?:qué|quién(?:es)?|cuál(?:es)?|cuándo|cuánt[oa]s?|cómo|a?dónde)(?!\p{L})|^(?:(?:a|de|en|con|por|para|cada|desde|hasta|durante) )?(?:que|quien(?:es)?|cual(?:es)?|cuando|cuant[oa]s?|como|donde)\b/u;
const NUMBER =
  /\bhow (?:many|much|long|old|often|far|quickly|soon|fast|frequently)\b|\b(?:what|which) (?:percentage|number|amount)\b|\b(?:minimum|maximum|minim[oa]|maxim[oa]|cuant[oa]s?)\b|\bque (?:porcentaje|frecuencia|plazo)\b/;
const DATE =
  /^(?:(?:since|until|by|desde|hasta) )?(?:when|cuando)\b|\b(?:what|which|que) (?:date|year|fecha|año)\b/;
const LIST =
  /^(?:please )?(?:list|enumer)|\b(?:what|which) are\b|\b(?:what|which) (?:\w+ )?\w+[^s\W]s (?:do|are|does)\b|\b(?:cuales|quienes)\b/;
/** "If so, list them" asks for more than the yes. "If so, describe it" leaves that to the quote. */
const FOLLOW_UP =
  /^(?:if (?:yes|so)|en caso afirmativo|si es as[ií]),? ¿?(?!(?:please )?(?:describ|expl|provide|attach))(.+)/;

function inferType(question: string): AnswerType {
  const [first = "", second = ""] = question
    .normalize("NFC")
    .toLowerCase()
    .replace(/^\s*(?:[a-z]{0,5}-?\d[\d.]*[.):]?|[a-z][.)])\s+/, "")
    .split(/(?<=\?)\s+/);
  const more = FOLLOW_UP.exec(second)?.[1];
  if (more && inferType(more) !== "yesno") return inferType(more);
  // A question may open with its setting: "For contractors, is…", "En producción, ¿se…".
  const clauses = first.includes("¿")
    ? [first.slice(first.indexOf("¿") + 1)]
    : [first, ...first.split(/[,:.;] /).slice(1)];
  const asked = clauses.find((one) => YES_OR_NO.test(one)) ?? clauses[0] ?? "";
  const opensWithWh = /^(?:\w+ )?(?:who|whom|whose|what|which|why|how)\b/.test(first);
  const folded = fold(opensWithWh ? first : asked).trim();
  if (!ORDER.test(folded) || /^\S+ (?:whether|if|si) /.test(folded)) {
    if (YES_OR_NO.test(folded)) return "yesno";
    if (first.endsWith("?") && !ASKS_ENGLISH.test(folded) && !ASKS_SPANISH.test(asked))
      return "yesno";
  }
  if (NUMBER.test(folded)) return "number";
  if (DATE.test(folded)) return "date";
  return LIST.test(folded) ? "list" : "text";
}

export function answerTypeOf({
  question,
  answerType,
  choices,
}: Pick<Assignment, "question" | "answerType" | "choices">): AnswerType {
  return answerType ?? (choices ? "choice" : inferType(question));
}
