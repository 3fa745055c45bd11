// What a column's header says that the column is for, in English or Spanish.

/** Lower case, without accents or punctuation. */
export const plain = (text: string) =>
  text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}#]+/gu, " ")
    .trim();

const anyOf = (words: string) => new RegExp(`(?:^| )(?:${words})(?: |$)`);
const only = (words: string) => new RegExp(`^(?:${words})$`);

const ID = "id|ref|reference|referencia|#|no|nº|n|num|number|numero|code|codigo";
const QUESTION = "questions?|preguntas?|cuestion(?:es)?";
const ANSWER = "answers?|responses?|respuestas?|contestacion|yes no|y n|si no|s n";
const COMMENT = "comments?|comentarios?|observaciones|observacion|remarks?";
const EXPLANATION =
  "explanations?|explain|justification|rationale|details?|additional information|implementation description|" +
  "explicacion|justificacion|detalles?|informacion adicional";

/** Columns that the customer fills in, or that describe another column. */
const NOT_OURS = anyOf(
  "reviewer|assessor|auditor|internal|expected|example|guidance|instructions?|type|score|weight|options|" +
    "csc|revisor|evaluador|interno|internas?|esperada|ejemplo|guia|instrucciones|tipo|puntuacion|opciones",
);
/** The customer's questions and a reply to the customer are ours. The customer's comments are not. */
const THE_CUSTOMERS = anyOf("(?<!\\b(?:to|to the|al|para el) )(?:customer|client|cliente)");

/** For each purpose, its patterns from the surest down. */
const PURPOSES = {
  question: [
    only(`(?:${QUESTION})(?: text)?`),
    anyOf(QUESTION),
    anyOf("requirements?|requisitos?|requerimientos?|criteria|criterion|criterios?|query|consulta"),
    only("(?:control |item )?description|descripcion(?: del control)?|statement|enunciado"),
    only("(?:security )?controls?|controles"),
    anyOf("aspectos?|conceptos?|medidas?|a evaluar|a verificar|checks?|checklist|measures?"),
  ],
  answer: [
    only(ANSWER),
    anyOf("yes no|y n|si no|s n"),
    anyOf(ANSWER),
    anyOf("compliant|compliance|complies|cumple|cumplimiento"),
  ],
  comment: [
    anyOf(COMMENT),
    anyOf(EXPLANATION),
    anyOf("notes?|notas?"),
    anyOf("evidence|evidencias?|sources?|fuentes?"),
  ],
  id: [only(ID), anyOf(ID), only("item|control|clause|punto|apartado")],
  yes: [only("yes|si")],
  no: [only("no")],
};
export type Purpose = keyof typeof PURPOSES;

const LONGEST_HEADER_WORDS = 12;

const NAMES_ANOTHER: Partial<Record<Purpose, RegExp>> = {
  question: anyOf(`${ID}|${ANSWER}|${COMMENT}|category|categoria|domain|dominio|area`),
  answer: anyOf(`${COMMENT}|${EXPLANATION}|notes?|notas?|date|fecha|id`),
  id: anyOf("yes|si"),
};

/** From 0, which is the surest. Infinity if the header does not suggest the purpose. */
export function rankOf(header: string, purpose: Purpose): number {
  const words = plain(header);
  if (words.split(" ").length > LONGEST_HEADER_WORDS || NOT_OURS.test(words)) return Infinity;
  if (purpose === "question" ? header.includes("?") : THE_CUSTOMERS.test(words)) return Infinity;
  // "Answer (Yes/No, explain in the comments)" is still the answer's column.
  const main = plain(header.replace(/\(.*\)/s, " ")) || words;
  const rank = PURPOSES[purpose].findIndex((pattern) => pattern.test(main) || pattern.test(words));
  return rank < 0 || NAMES_ANOTHER[purpose]?.test(main) ? Infinity : rank;
}
