// What a model says about its task, its sources or its reader, and not about the world.
import { fold } from "#search";

const anyOf = (flags: string, ...patterns: string[]) => new RegExp(patterns.join("|"), flags);

const KIND = String.raw`(?:passages?|sources?|documents?|excerpts?|snippets?|pasajes?|fuentes?|documentos?|fragmentos?)`;
const NUMBERED = String.raw`${KIND} #?\d\d?(?:(?:,|,? and| y| &| or) (?:${KIND} )?\d\d?)*(?![\d.,]\d|\d)`;
const GIVEN = String.raw`(?:given|provided|above|supplied|retrieved|available|first|second|third|last|other|three|two)`;
const DADO = String.raw`(?: (?:proporcionad|facilitad|dad)[oa]s?| disponibles?)?`;
/** The text that the writer was given. */
const SOURCE =
  String.raw`(?:${NUMBERED}|(?:(?:the|this|these|both|all) (?:${GIVEN} ){0,2}|${GIVEN} )` +
  String.raw`(?:(?:information|details) (?:${GIVEN} )?in (?:the (?:${GIVEN} )?${KIND}|${NUMBERED})|${KIND}|(?:news )?articles?|texts?|context|information)(?: ${GIVEN})?` +
  String.raw`|(?:el|los|las?|est[eao]s?) (?:${KIND}|art[ií]culo|texto|contexto|informaci[oó]n)${DADO})`;
const BY = String.raw`(?:as (?:\w+ed|shown|seen|per)(?: in| by)?|according to|based (?:solely |only )?(?:up)?on|seg[uú]n|de acuerdo con|con base en)`;
const TELLS = String.raw`(?:(?:also|further|then|both) )?(?:(?:state|say|mention|note|explain|report|indicate|suggest|add|show|highlight|emphasi[sz]e|confirm|describe|conclude|advise|recommend|reveal)s?|clarif(?:y|ies)|specif(?:y|ies)|points? out|(?:tambi[eé]n )?(?:dice|indica|menciona|señala|explica)n?) (?:that|que)`;

const ATTRIBUTION = anyOf(
  "giu",
  String.raw`(?<=^|: )(?:${BY}|in|from|en) ${SOURCE}[,:] (?:it ${TELLS} )?`,
  String.raw`(?<=^|: )${BY} ${NUMBERED} `,
  String.raw`(?<=^|: )(?:${SOURCE} ${TELLS}|as ${SOURCE} \w+,) `,
  String.raw`^(?:${NUMBERED}|answer|summary|respuesta|resumen): `,
  String.raw`,? ${BY} ${SOURCE}(?:,|(?=[.:;]?$))`,
  String.raw` ?[([] ?(?:\p{L}+:? ){0,3}${NUMBERED}(?:, \w+ \d+)? ?[)\]]`,
);
const PREAMBLE =
  /^(?:it(?: is|['’]s) (?:also )?(?:important|worth|essential) (?:to note|noting|to mention|mentioning) that|it (?:appears|seems|is clear|can be (?:concluded|inferred)) that|we can (?:gather|conclude|infer|see) that|(?:please )?note(?: that|:)|nota:|cabe (?:señalar|destacar) que|the answer to (?:the|your) question(?: ["“][^"”]*["”])? is(?: that|:)) (?=\S)/iu;
/** "…, but does not say how." What is left is the claim. */
const THEN_SILENT =
  /,? (?:but|although|though) (?:it |they )?do(?:es)?(?: not|n['’]t) (?:\w+ly )?(?:mention|specify|say|(?:provide|give) (?:\w+ ){0,2}(?:information|details|instructions))\b[^,;]*(?=\.$)/i;
const NAMES_SOURCE = new RegExp(String.raw`\b${SOURCE}\b`, "iu");

/** A sentence without the words that say where its writer read it. */
export function withoutAttribution(sentence: string): string {
  const own = NAMES_SOURCE.test(sentence) ? sentence.replace(THEN_SILENT, "") : sentence;
  return own.replace(ATTRIBUTION, "").replace(PREAMBLE, "");
}

const SAY = String.raw`(?:\w+ly )?(?:provide|mention|specify|contain|say|state|include|give|offer|discuss|address|explain|describe|answer|indicate|cover|have)`;
const FACTS = String.raw`(?:\w+ ){0,2}(?:information|mention|details?|instructions|answer|findings)`;

/** These and the rest read a sentence without accents or capitals. */
const COURTESY = anyOf(
  "u",
  String.raw`^\W*(?:sure|certainly|of course|absolutely|okay|ok|great question|good luck|enjoy|claro|por supuesto|desde luego)(?: thing)?(?:[.!]*$|, (?:i|here|aqui)\b)`,
  String.raw`^(?:i )?hope (?:this|that|it|these)\b|^espero que\b`,
  String.raw`\b(?:let me know|feel free to ask|hazmelo saber|no dudes? en preguntar)\b`,
  String.raw`^i(?:'d| would|'m| am|'ll| will| can)(?: be)? (?:(?:happy|glad) to|help)\b`,
  String.raw`^(?:i(?:'m| am) sorry|i apologi[sz]e|lo siento)[^,]*$`,
  String.raw`^i(?: am|'m) able to answer\b[^:,]*$`,
  String.raw`^\W*(?:word count|total words|numero de palabras)\b|^\W*\d+ (?:words|palabras)\W*$`,
);
const PRESENTS_ANSWER =
  /^(?:here(?:'s| is| are)|(?:below|the following) (?:is|are)|(?:this|the above|the) summary (?:is|has)|aqui (?:tienes?|esta|va|hay)|he aqui|este es (?:un|el) resumen)\b(?!.*: \S)/;
const REFUSAL = anyOf(
  "u",
  String.raw`(?:^\W*|\b(?:i|we)(?: am| are|'m)? |, )(?:unable to|not able to|cannot|can't|could not) (?:\w+ly )?(?:answer|provide (?:an? |the )?(?:\w+ )?(?:answer|response))\b`,
  String.raw`^(?:[^,]*, )?i(?: am|'m)? (?:unable to|not able to|cannot|can't|could not|couldn't|do not|don't) (?:\w+ly )?(?:provide|find|give|determine|say|know|have|offer|confirm)\b`,
  String.raw`^(?:the )?(?:answer|question)\b.* cannot be (?:determined|answered|found|provided)\b`,
  String.raw`^(?:[^,]*, )?(?:no (?:puedo|es posible|se puede) (?:responder|contestar)|no (?:tengo|dispongo de|encuentro) (?:\w+ )?informacion)\b`,
);
const SOURCE_IS_SILENT = anyOf(
  "u",
  String.raw`^(?:(?:while|although|since|as) )?${SOURCE} (?:\w+ )?(?:do(?:es)?(?: not|n't) ${SAY}|no (?:\w+ )?(?:menciona|especifica|contiene|dice|indica|incluye|proporciona|ofrece)n?)\b`,
  String.raw`^(?:none|neither) of ${SOURCE}`,
);
/** These are about the source only in a sentence that names it. */
const IS_UNSAID = anyOf(
  "u",
  String.raw`^(?:there (?:is|are) (?:no|not enough|insufficient)|no(?: hay)?) (?:${FACTS}|informacion)\b`,
  String.raw`^[^,]* (?:is|are) not (?:\w+ly )?(?:mentioned|specified|stated|provided|given)\b`,
  String.raw`^it is (?:not possible|difficult|impossible) to (?:\w+ly )?(?:say|determine|answer|provide|tell)\b`,
);
/** A remark may go on to claim something after all. */
const GOES_ON =
  /(?:[,;] (?:but|however|although|though|yet|pero|aunque)|;|, (?:they|it) do(?:es)?) (?!.*\bnot\b)/;

/** Whether a sentence only greets, presents the answer, declines, or says what its sources lack. */
export function isRemark(sentence: string, assertion: string): boolean {
  const text = fold(assertion)
    .replaceAll("’", "'")
    .replace(/^(?:unfortunately|therefore|thus|so|lamentablemente|por (?:lo )?tanto),? /, "");
  if (GOES_ON.test(text) && !REFUSAL.test(text.replace(/^.*?, but /, ""))) return false;
  if (SOURCE_IS_SILENT.test(text) || REFUSAL.test(text) || COURTESY.test(text)) return true;
  if (IS_UNSAID.test(text) && NAMES_SOURCE.test(sentence)) return true;
  return PRESENTS_ANSWER.test(text) && /:$|\b(?:summary|answer|resumen|respuesta)\b/.test(text);
}
