// A policy says "we" or "must", and seldom its owner's name. A claim about it says "the company does".
import type { Candidate } from "../text/statements.ts";
import type { Window } from "../text/windows.ts";

const THE_OWNER = /\b(?:the|your|our) (company|organi[sz]ation|firm)\b/i;
const OWN_VOICE = /\b(?:[Ww]e|[Oo]ur)\b/;
const IS_RULE = /\b(?:must|shall|polic(?:y|ies))\b/i;
/** A name that acts or owns: "Acme will", "Acme's". */
const ACTOR =
  /(?<!\p{Lu}\p{L}* )\b(?!(?:The|This|That|It|He|She|There|They|We|You|What|Here|Let)\b)(\p{Lu}\p{L}+(?: \p{Lu}\p{L}+)?)(['’]s\b| (?:must|will|may|shall|requires|does|has|uses|employees|staff)\b)/gu;
const SENTENCES_READ = 300;

/** The name that a source gives most as an actor or an owner, if no other comes near. */
function ownerOf({ of }: Candidate): string | undefined {
  const counts = new Map<string, number>();
  const text = of.statements
    .slice(0, SENTENCES_READ)
    .map((one) => one.text)
    .join("\n");
  for (const [, name = ""] of text.matchAll(ACTOR)) {
    // "Passwords must" has a capital only because it opens a sentence.
    const isName = new RegExp(String.raw`\p{Ll},? ${name}|${name}['’]s`, "u").test(text);
    if (isName && !text.includes(name.toLowerCase() + " "))
      counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const [first, second] = [...counts].sort((a, b) => b[1] - a[1]);
  return first && first[1] >= 2 * (second?.[1] ?? 0) ? first[0] : undefined;
}

const LA_EMPRESA = /\b(?:la|su|nuestra) (empresa|compañ[ií]a|organizaci[oó]n)(?!\p{L})/iu;
const ES_NORMA = /\b(?:deb(?:en?|er[aá]n?)|pol[ií]tica|nuestr[oa]s?|\p{L}{3,}[aei]mos)(?!\p{L})/iu;

export function spanishPremiseFor(sentence: string, { text }: Window): string {
  const [, noun] = LA_EMPRESA.exec(sentence) ?? [];
  return noun && ES_NORMA.test(text)
    ? `La ${noun.toLowerCase()} cumple siempre esta política. ${text}`
    : text;
}

/** The window, after a line that says whose rules it gives, if the claim is about their owner. */
export function premiseFor(sentence: string, { text, chosen: [best] }: Window): string {
  const [, noun] = THE_OWNER.exec(sentence) ?? [];
  const isRule =
    IS_RULE.test(text) || IS_RULE.test(best.of.heading ?? best.of.statements[0]?.text ?? "");
  if (!noun && !isRule) return text;
  const owner = ownerOf(best);
  const isNamed = owner && sentence.includes(owner);
  if (!noun && !isNamed) {
    return /^(?:We|Our)\b/.test(sentence) ? `We follow this policy. ${text}` : text;
  }
  const who = noun
    ? `The ${noun.toLowerCase()}${owner && text.includes(owner) ? `, ${owner},` : ""}`
    : owner;
  if (isRule) return `${who} follows this policy. ${text}`;
  return OWN_VOICE.test(text) || !THE_OWNER.test(text) ? `${who} says: ${text}` : text;
}
