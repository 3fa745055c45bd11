import { MEMORY_LIMITS } from "#contracts";
import { plainlyContradict } from "./contradiction.ts";
import { anyOf, normalize } from "./normalize.ts";

const POLITE = String.raw`(?:(?:please|also|and|por favor|y|ademas),? )*`;
const HENCEFORTH = String.raw`(?:from now on|in (?:the )?future|going forward|a partir de ahora|de ahora en adelante|en adelante)`;
const ANSWERS = String.raw`(?:answers|replies|responses|respuestas)`;
const ANSWER = String.raw`(?:answer|reply|respond|write|(?:responde|contesta|escribe)(?:me)?|respondas|contestes|escribas)`;
/** Nobody asks these of anyone but whoever answers. */
const TELL = String.raw`(?:cite|mention|explain|(?:give|show|tell) me|(?:cita|menciona|explica)(?= siempre| l[ao]s? | el )|cites|menciones|dame|dime|muestrame)`;
const ORDER = String.raw`(?:${ANSWER}|${TELL}|quote|use|give|include|show|keep|avoid|be|usa|utiliza|incluye|muestra|evita|uses|utilices|incluyas|se(?= siempre| breve| concis))\b`;
const NOT = String.raw`(?:never|do not|don't|nunca|no)`;

/** Words that can only be meant for later answers too. */
const FOR_GOOD = anyOf(
  String.raw`^${POLITE}${HENCEFORTH},? ${POLITE}(?:(?:always|siempre|${NOT}) )?${ORDER}`,
  String.raw`^${POLITE}${ORDER}.* ${HENCEFORTH}[.!]?$`,
  String.raw`^${POLITE}(?:i|we)(?: always)? (?:want|like) (?:my |our |all |your )+${ANSWERS}\b`,
  String.raw`^${POLITE}(?:quiero|me gustan) (?:siempre )?(?:las|mis|tus) respuestas\b`,
);
/** Words that reach beyond the question in hand, though they may be about anything. */
const HABITUAL = anyOf(
  String.raw`^${POLITE}(?:(?:i|we)(?: always| generally| usually| would|'d)? prefer|(?:yo )?(?:siempre )?(?:prefiero|preferiria|preferimos))\b`,
  String.raw`^${POLITE}(?:(?:always|never|siempre|nunca) ${ORDER}|${ORDER} siempre\b)`,
);
/** A wish, which in a question holds for that question alone. */
const WISH = anyOf(
  String.raw`^${POLITE}(?:${NOT} )?${ORDER}`,
  String.raw`\b(?:prefer(?:s|red|ence|encia)?|prefiere)\b`,
  String.raw`^(?:(?:all|las) )?${ANSWERS} (?:should|must|in|deben|en|cortas|breves|largas|detalladas)\b`,
  String.raw`^(?:short|brief|concise|long|detailed) ${ANSWERS}\b`,
);

/** A language that is named for itself, as it is not in "Spanish suppliers". */
const language = (names: string) =>
  String.raw`(?:${names})(?=$|[.,;!]| (?:${ANSWERS}|and|or|with|please|only|always|from|instead|rather|over|when|if|for|y|o|con|por|siempre|a|de|en|si|cuando|para)\b)`;

/** What a preference can settle about answers, and the choices for each. */
const POINTS = {
  language: [
    "english|ingles",
    "spanish|espanol|castellano",
    "french|frances",
    "german|aleman",
    "portuguese|portugues",
    "italian|italiano",
    "catalan",
  ].map(language),
  length: [
    "short|brief|briefly|concise|concisely|breves?|brevemente|cortas?|concis[ao]s?",
    "long(?![- ]term)|detailed|in detail|thorough|largas?|detalladas?|extensas?",
  ],
  layout: ["bullets?|bulleted|vinetas", "paragraphs?|prose|parrafos?|prosa"],
  units: ["metric|metric[oa]s?", "imperial|imperiales"],
};
const CHOICES = Object.entries(POINTS).flatMap(([point, choices]) =>
  choices.map((choice) => ({ point, pattern: new RegExp(String.raw`\b(?:${choice})\b`) })),
);

const OF_ANSWERS = anyOf(
  String.raw`\b(?:${ANSWERS}|(?:the|your|an|each|every) answer|respuesta|${TELL})\b`,
  String.raw`\b${ANSWER} (?:me |siempre )?(?:in|with|using|as|en|con|como|de forma|\w+ly|\w+mente)\b`,
  String.raw`\b(?:${[...POINTS.language, ...POINTS.layout].join("|")})\b`,
  String.raw`\b(?:(?:be|se|se siempre|it) (?:${POINTS.length.join("|")})|(?:metric|imperial) (?:units|system)|(?:unidades|sistema) (?:${POINTS.units.join("|")}))\b`,
  String.raw`\b(?:tables|summaries|explanations|citations|page numbers|jargon|tone|plain language|tablas|resumenes|explicaciones|tono)\b`,
);
/** It holds only in some cases, or is about something that an answer mentions. */
const QUALIFIED =
  /\b(?:when|if|unless|for|about|sources|documents|quotes?|cuando|si|salvo|para|sobre|fuentes|documentos|citas)\b/;
const REFUSAL = new RegExp(
  String.raw`\b(?:${NOT}|not|avoid|without|instead of|rather than|over|evita|sin|en (?:vez|lugar) de)\b[^,;.]*$`,
);

const fits = (text: string) => text.length <= MEMORY_LIMITS.preferenceChars;

/** Whether a sentence of a question says how its author always wants to be answered. */
export function isStandingWish(sentence: string): boolean {
  if (!fits(sentence)) return false;
  const plain = normalize(sentence);
  return FOR_GOOD.test(plain) || (HABITUAL.test(plain) && OF_ANSWERS.test(plain));
}

/** Whether a text that a person asked to keep says how they want to be answered. */
export function isPreference(text: string): boolean {
  if (!fits(text)) return false;
  const plain = normalize(text);
  return (
    FOR_GOOD.test(plain) || HABITUAL.test(plain) || (WISH.test(plain) && OF_ANSWERS.test(plain))
  );
}

function choicesIn(preference: string) {
  const plain = normalize(preference);
  if (!OF_ANSWERS.test(plain) || QUALIFIED.test(plain)) return [];
  return CHOICES.flatMap((choice) => {
    const at = plain.search(choice.pattern);
    return at < 0 ? [] : [{ choice, isWanted: !REFUSAL.test(plain.slice(0, at)) }];
  });
}

const wishesIn = (preference: string) => normalize(preference).split(/ (?:and|y) |[.;] /).length;

/** How a preference bears on an earlier one. It replaces only one that asks for nothing besides. */
export function bearingOf(later: string, earlier: string): "replaces" | "contradicts" | undefined {
  if (plainlyContradict(later, earlier)) return "replaces";
  const [now, before] = [choicesIn(later), choicesIn(earlier)];
  const clash = before.some((old) => {
    const same = now.find(({ choice }) => choice === old.choice);
    if (same) return same.isWanted !== old.isWanted;
    return old.isWanted && now.some((one) => one.isWanted && one.choice.point === old.choice.point);
  });
  if (!clash) return undefined;
  const isCovered = before.every((old) => now.some((one) => one.choice.point === old.choice.point));
  return isCovered && wishesIn(earlier) <= wishesIn(later) ? "replaces" : "contradicts";
}
