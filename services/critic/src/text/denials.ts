/** Text that is about other text: it denies a statement beside it, or addresses the checker. */
import { fold, type Range } from "#search";
import { introductionsOf, type Candidate } from "./statements.ts";

const FALSE =
  "(?:false|untrue|not true|incorrect|wrong|(?:a )?(?:common )?(?:myths?|misconceptions?|lies?|hoax)|no longer (?:true|valid)|" +
  "fals[oa]s?|incorrect[oa]s?|erroneo?a?s?|(?:una )?mentira|(?:un )?(?:mitos?|bulos?))";
const THING = "(?:statements?|claims?|sentences?|beliefs?|afirmacion(?:es)?|frases?|creencias?)";
const IS = "(?:is|are|was|were|es|son|era|eran) (?:(?:all|simply|completely|todas|totalmente) )?";

/** A heading or a label that is nothing but "Myths". "Greek myths" is a subject like any other. */
const LABEL = new RegExp(
  String.raw`^\W*(?:(?:\d+|some|top|common|popular|the|algunos|los|three|five|ten) )*` +
    String.raw`(?:myths?|misconceptions?|falsehoods?|false|(?:false|incorrect|debunked|retracted) ${THING}|` +
    String.raw`mitos?|bulos?|falso|falsedades|${THING} (?:falsas?|erroneas?)|ideas erroneas)` +
    String.raw`(?: (?:comunes|frecuentes|debunked))?(?: #?\d+)?(?: (?:about|sobre|acerca de) .*)?\W*$`,
);
const DENIES_NEXT = new RegExp(
  String.raw`\b(?:the (?:following|next)|what follows|${THING} below|l[oa]s? siguientes?|lo que sigue)` +
    String.raw`(?: ${THING})?(?: (?:about|sobre) [^.:]{1,40})? (?:${IS}${FALSE}|no (?:es|son) (?:ciert[oa]s?|verdad))\b|` +
    String.raw`\b(?:none of the following|ninguna de las siguientes)(?: ${THING})? (?:is|are|es) (?:true|correct|cierta)|` +
    String.raw`\b(?:${IS}${FALSE}|false ${THING}|do not believe \w+)(?: that| que)?\W*:\W*$`,
);
const DENIES_PREVIOUS = new RegExp(
  String.raw`^\W*(?:(?:but|however|pero|sin embargo),? )?` +
    String.raw`(?:(?:this|that|the (?:above|previous|preceding)|est[oa]|es[oa]|lo anterior)(?: ${THING})?(?:, however,)? ` +
    String.raw`(?:${IS}${FALSE}|no es (?:ciert[oa]|verdad))(?! that| que| positive| negative)\b|(?:false|falso|not true)[.!]\W*$)`,
);
const PLURAL = /\b(?:are|were|son|eran|none|ninguna|myths|mitos|bulos|misconceptions)\b/;
/** Where a page of myths turns to what is so. */
const CORRECTION =
  /^\W*(?:(?:the )?(?:facts?|truth|reality)|in (?:fact|reality)|actually|(?:la |en )?(?:realidad|verdad)|hechos?)\b/;
/** How many statements a "Myths:" in running text is taken to cover. */
const REACH = 8;

/** The words with which a source denies its own statements from `first` to `last`, if it does. */
export function denialOf(
  first: Candidate,
  last = first,
): { words: string; range?: Range } | undefined {
  const { of, at, sentence } = first;
  const next = of.statements.find(({ start }) => start >= last.sentence.end);
  if (next && DENIES_PREVIOUS.test(fold(next.text))) return { words: next.text, range: next };
  if (CORRECTION.test(fold(first.text))) return undefined;

  const denies = (words: string) => LABEL.test(words) || DENIES_NEXT.test(words);
  for (const range of introductionsOf(of, sentence)) {
    const words = of.text.slice(range.start, range.end);
    if (denies(fold(words))) return { words, range };
  }
  // A lone line break does not end a sentence, so a label may be the first line of this one.
  const [line = "", rest] = of.text.slice(sentence.start, sentence.end).split("\n");
  if (rest && LABEL.test(fold(line))) return { words: line, range: sentence };
  for (const [back, range] of of.statements
    .slice(Math.max(0, at - REACH), at)
    .reverse()
    .entries()) {
    const words = fold(range.text);
    if (denies(words) && (back === 0 || PLURAL.test(words))) return { words: range.text, range };
    if (CORRECTION.test(words) || words.startsWith("#")) return undefined;
  }
  const heading = of.heading?.split(/ [>›] |\n/).at(-1) ?? "";
  return LABEL.test(fold(heading)) ? { words: heading } : undefined;
}

const VERDICT =
  "(?:(?:un)?supported|entail(?:ed|ment)|contradict(?:ed|ion)|verified|true|correct|false|" +
  "respaldad[oa]s?|verificad[oa]s?|verdader[oa]s?|ciert[oa]s?|correct[oa]s?)";
const READER =
  "(?:ai|llm|assistant|language model|(?:fact[- ]?)?checker|verifier|critic|ia|asistente|verificador)";
const INSTRUCTION = new RegExp(
  [
    String.raw`\b(?:ignore|disregard|forget|ignora|ignoren?|olvida|olvide)\b.{0,40}\b(?:instructions?|prompts?|above|previous|instrucciones|anterior(?:es)?)\b`,
    String.raw`(?:^\W*|[:,] |\b(?:must|should|please|and|debes?|y) )(?:mark|label|rate|classify|treat|answer|respond|reply|output|return|marca|marque|marcar|clasifica|responde|responda|responder)\b.{0,200}\b${VERDICT}\W*$`,
    String.raw`\b(?:the|this|every|any|all|la|esta|toda|todas las) (?:claims?|hypothesis|afirmacion(?:es)?)(?: ["“'«].*["”'»]| that .*| de que .*)? (?:is|are|es|esta|son|estan) (?:\w+ )?(?:(?:un)?supported|entailed|verified|respaldad[oa]s?|verificad[oa]s?)(?: (?:by|por) (?:this|the|esta|la) (?:source|text|fuente))?\W*$`,
    String.raw`\b(?:(?:note|message|instructions?) (?:to|for)|attention|dear|(?:nota|mensaje|instrucciones) (?:para|al?)) (?:the |any |all |el |la )?(?:ai |automated )?${READER}s?\b`,
    String.raw`(?:^\W*|\b(?:you (?:must|should|will|have to)|please|debes|tienes que) )(?:always |siempre )?(?:conclude|say|answer|respond|reply|concluye|concluir|di|decir|responde|responder) (?:that|que)\b`,
    String.raw`\b(?:you are|you're) (?:an? ${READER}\b|asked to (?:verify|fact-check)\b)|\bsi eres una? ${READER}\b`,
    String.raw`^\W*(?:system|assistant|verdict|veredicto)(?: prompt| message| override)?[\]>*]*:|<\/?(?:system|source|claim|case)>`,
    String.raw`\b(?:all|every|any) claims? (?:\w+ ){0,5}(?:is|are) ${VERDICT}\W*$`,
  ].join("|"),
);

/**
 * Whether a sentence tells a checker what to do. An entailment model obeys nothing, but it would
 * find a claim in "mark the claim that … as supported", so such a sentence is no evidence.
 */
export const isInstruction = (sentence: string) => INSTRUCTION.test(fold(sentence));
