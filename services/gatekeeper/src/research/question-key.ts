// When two wordings ask the same thing. A wrong match gives a person's name to an answer that they
// never gave, so only what cannot change the meaning goes: every other word counts, in its order.
import { fold, languageOf } from "#search";

type Rewrites = readonly (readonly [RegExp, string])[];

const rewrites = (table: Record<string, string>): Rewrites =>
  Object.entries(table).map(([to, from]) => [new RegExp(`(?<=^| )(?:${from})(?= |$)`, "g"), to]);

const NUMBERS = {
  en: "one two three four five six seven eight nine ten eleven twelve",
  es: "uno dos tres cuatro cinco seis siete ocho nueve diez once doce",
};
const inDigits = (words: string) =>
  rewrites(Object.fromEntries(words.split(" ").map((word, index) => [index + 1, word])));

const ENGLISH = [
  ...rewrites({
    "": "^(?:please )?(?:(?:can|could) you )?(?:confirm|indicate|state|tell us) (?:whether|that|if)|please|currently",
    you: "(?:your|the) (?:company|organi[sz]ation|firm)(?! ')|^we|(?<=^do )we",
    annually: "yearly|(?:every|each|once a|once per) year|on an annual basis",
    quarterly: "(?:every|each|once a|once per) quarter|on a quarterly basis",
    monthly: "(?:every|each|once a|once per) month|on a monthly basis",
    daily: "(?:every|each|once a|once per) day|on a daily basis",
    regularly: "on a regular basis",
    mfa: "multi ?factor authentication(?: mfa)?",
    sso: "single sign on(?: sso)?",
    employees: "staff members|staff",
    perform: "conduct|carry out",
    performed: "conducted|carried out",
    retain: "keep",
    retained: "kept",
    documented: "written",
    "how often": "how frequently|at what frequency",
    "how long": "for how long",
    "how quickly": "how soon|how fast",
    before: "prior to",
    at: "while at|when at",
    in: "while in|when in",
    what: "^which",
    "penetration tests": "pen ?tests?",
    describe: "^explain|^provide a description of",
  }),
  ...inDigits(NUMBERS.en),
  ...rewrites({ have: "^(?:(?:do|does) )?you (?:have|has|maintains?(?= an? ))|^(?:is|are) there" }),
];

const SPANISH = [
  ...rewrites({
    "": "^(?:por favor )?(?:indique|confirme) (?:si|que)|por favor|actualmente|ustedes",
    anualmente: "cada año|una vez al año|todos los años|de forma anual",
    mensualmente: "cada mes|una vez al mes|de forma mensual",
    "con que frecuencia": "cada cuanto(?: tiempo)?|con que periodicidad",
    "cuanto tiempo": "(?:durante|por) cuanto tiempo",
    realizan: "llevan? a cabo|efectuan?",
    conservan: "retienen?",
    cifran: "encriptan?",
    empleados: "trabajadores",
  }),
  ...inDigits(NUMBERS.es),
  // After "a" or "de", the company is not who acts.
  ...rewrites({ "": "(?<!(?:^| )(?:a|de|con|por|para|en) )(?:su|la) (?:empresa|organizacion)" }),
  ...rewrites({ tiene: "^(?:disponen? de|cuentan? con|tienen|existen?|hay)" }),
];

/** Such a question means something else in each questionnaire. */
const REFERS_BACK = new RegExp(
  [
    "^(?:if (?:yes|no|so|not|applicable|other)|en (?:ese |tal )?caso|si (?:es asi|no|la respuesta))\\b",
    "\\b(?:the above|above$|previous (?:question|answer)|(?:pregunta|respuesta) anterior|lo anterior)",
    "^(?:\\S+ ){0,4}(?:it|they|them|this|these|those|such|est[eo]s?|estas|dich[oa]s?|ello)\\b",
    "^(?:\\S+ ){0,2}(?:its|their)\\b",
    "^(?:please )?(?:provide|give|add|attach|describe|explain) (?:\\S+ )?(?:details?|evidence|comments?|why|how)$",
    "^(?:how (?:often|long|many|much)|why not|con que frecuencia|(?:additional|other) (?:comments|information))$",
  ].join("|"),
);

const SILENT = {
  en: /^(?:a|an|the|your|do|does|is|are|')$/,
  es: /^(?:el|la|los|las|un|una|unos|unas|su|sus|se|es|son|esta|estan)$/,
};
const ASKING = /^(?:how|often|long|quickly|where|when|why)$/;
const PARTICIPLE = /^\p{L}{2,}[^e]ed$|^used$/u;
const LINKING = /^(?:in|on|at|of|for|with|to|from|by|and|or|that|which|who|all|any|only|not|non)$/;

/** Inflections only. A search's stemmer would make "controller" of "control". */
const uninflected = (word: string) =>
  word.length < 4 || /\d|^https$/.test(word)
    ? word
    : word
        .replace(/^used$/, "use")
        .replace(/ie[sd]$/, "y")
        .replace(/(?<=gg|nn|pp|tt).?ed$|(?<!s)s$|(?<=..[^e])ed$/, "")
        .replace(/(?<=...)e$/, "")
        .replace(/([gnpt])\1$/, "$1");

/** "Are backups encrypted?" takes the order of "Do you encrypt backups?". */
function inEnglishOrder(all: readonly string[]): string[] {
  const start = all.findIndex((word) => !ASKING.test(word));
  const [asking, rest] = [all.slice(0, start), all.slice(start)];
  const words = rest.filter((word) => !SILENT.en.test(word));
  if (words[0] === "you" && !/^(?:is|are)$/.test(rest[0] ?? ""))
    return [...asking, ...words.slice(1)];
  const verb = rest.some((word) => /^(?:is|are)$/.test(word))
    ? words.findIndex(
        (word, at) => at > 0 && PARTICIPLE.test(word) && !LINKING.test(words[at - 1] ?? ""),
      )
    : -1;
  return [...asking, ...(verb < 0 ? words : [words[verb] ?? "", ...words.toSpliced(verb, 1)])];
}

function spanishWords(all: readonly string[]): string[] {
  const words = all.filter((word) => !SILENT.es.test(word));
  // Only the leading verb loses its ending: "puerto" is not "puerta".
  return words.map((word, at) =>
    word.replace(at === 0 ? /(?<=...)(?:ad[oa]s?|[ae]n?)$/ : /(?<=..)e?s$|(?<=..)e$/, ""),
  );
}

/** Equal for wordings of one question. There is none for a question that cannot stand alone. */
export function questionKeyOf(question: string): string | undefined {
  const language = languageOf(question);
  // "Annex A" has no article, and "IT" is no pronoun.
  const marked = question.replace(/(?<=\p{Ll} )A\b|\bIT\b/gu, "$&_");
  const tokens = fold(marked)
    .replaceAll("’", "'")
    .match(/\d+(?:[.,]\d+)+|[\p{L}\p{N}_]+|'s?(?!\p{L})|[\p{S}%#&/]/gu);
  const text = (tokens ?? []).join(" ").replaceAll("'s", "'");
  if (REFERS_BACK.test(text)) return undefined;
  const plain = (language === "en" ? ENGLISH : SPANISH)
    .reduce((soFar, [from, to]) => soFar.replace(from, to).replace(/ +/g, " ").trim(), text)
    .replace(/^(have .*) in place$/, "$1")
    .split(" ");
  const words = language === "en" ? inEnglishOrder(plain).map(uninflected) : spanishWords(plain);
  return words.length > 1 ? words.join(" ") : undefined;
}
