import { languageOf } from "#search";

const AUXILIARY = /\b(?:is|are|was|were|must|may|can|will|shall|should|do|does)\b(?! not)/;
/** Past these, an auxiliary may belong to another clause. */
const SUBORDINATE = /\b(?:that|which|who|when|if|before|after|where|how)\b/;

/** What a no claims. */
export function negated(statement: string): string {
  const lowered = statement.replace(/^\p{Lu}(?=\p{Ll})/u, (first) => first.toLowerCase());
  if (languageOf(statement) === "es") return `No es cierto que ${lowered}`;
  if (/^We (?!(?:are|were|must|may|can|will|shall|should|\w+ed)\b)/.test(statement))
    return statement.replace(/^We (?:ever )?/, "We do not ");
  const { index = Infinity, 0: verb = "" } = AUXILIARY.exec(statement) ?? {};
  const head = statement.slice(0, index);
  return verb && !SUBORDINATE.test(head)
    ? `${head}${verb} not${statement.slice(index + verb.length).replace(/^ ever\b/, "")}`
    : `It is not true that ${lowered}`;
}
