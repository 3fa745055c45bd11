// The nearly true: a claim that says for all cases what its source says for some.
import { clip } from "#runtime";
import { wordsOf } from "#search";
import type { Decision } from "../claim/case.ts";
import type { Inquiry } from "../text/inquiry.ts";
import { stemsOf } from "../text/statements.ts";
import { synonymsOf } from "../text/synonyms.ts";
import { coverage } from "../text/windows.ts";
import { decidingStatement, SHOWN_CHARS } from "./rules.ts";

/** How much of a claim a sentence must have, for its limits to bind the claim. */
const SAME_MATTER = 0.4;
const SCORE = 0.4;

const HEDGE =
  /\b(?:(?:where(?:ver)?|when(?:ever)?|if|as far as|to the extent) (?:it is |that is )?(?:\w+ly )?(?:possible|feasible|practic(?:al|able)|applicable|appropriate|available|supported)|on a best[- ]efforts? basis|(?:cuando|donde|siempre que|si) (?:sea|es) (?:posible|viable)|en la medida de lo posible|cuando proceda)\b/i;
const KEEPS_A_LIMIT =
  /\b(?:where\w*|when\w*|if|unless|that (?:support|allow|offer)\w*|possible|feasible|available|applicable|may|can|could|some|tr(?:y|ies)|aims?|generally|usually|cuando|donde|si|posible|pueden?|algun\w+)\b/i;
const PERMITS = /\b(?:may(?! not| only| \d)|pueden?|podr[aá]n?)\b/u;
const OBLIGES =
  /\b(?:must|shall|always|ha(?:s|ve) to|(?:is|are) (?:required|obliged)|requires?|deben?|siempre|obligad[oa]s?)\b/i;
const WIDENS = /\b(?:including|even|as well as|incluid[oa]s|incluso)\b([^,.;]+)/i;
const BOTH = /\bboth (?!the\b)([\p{L}-]{3,}) and (?!the\b)([\p{L}-]{3,})/iu;
/** Something that belongs to another party: "asks vendors for their report". */
const ANOTHERS =
  /\b((?:vendor|supplier|provider|contractor|partner|customer|client)s|proveedores|clientes)(?:['’]|(?: \p{L}+){0,3} (?:their|sus?))((?: [^\s,.;]+){1,8})/iu;
const OTHERS = /\b(?:their|third[- ]part\w+|sus|terceros)\b/i;
const UNIVERSAL = /\b(?:all|every|any|each|always|tod[oa]s|cada|siempre)\b/i;

const spaced = (text: string) => wordsOf(text).join(" ");

/** Undoes a pass that drops "where possible", turns "may" into "must", adds to an "all", or takes what is another's. */
export function byConditions(inquiry: Inquiry, passed: Decision): Decision | undefined {
  const { statement, window } = inquiry;
  const best = decidingStatement(inquiry, passed);
  if (passed.plain || !best || !window) return undefined;
  const partly = (reason: string): Decision => ({
    ...passed,
    verdict: "partial",
    score: SCORE,
    reason: `${reason}: "${clip(best.text, SHOWN_CHARS)}"`,
    uncertain: true,
  });

  const [, added = ""] = (UNIVERSAL.test(statement) && WIDENS.exec(statement)) || [];
  const read = added && stemsOf(window.text);
  const isRead = (stem: string) => read && [stem, ...synonymsOf(stem)].some((one) => read.has(one));
  if (added && ![...stemsOf(`the ${added}`)].some(isRead)) {
    return partly(`The source does not extend this to "${clip(added.trim(), SHOWN_CHARS)}"`);
  }

  const [, party = "", owned = ""] = ANOTHERS.exec(best.text) ?? [];
  const stems = stemsOf(statement);
  const isNamed = [...stemsOf(party)].some((stem) =>
    [stem, ...synonymsOf(stem)].some((one) => stems.has(one)),
  );
  if (
    owned &&
    !isNamed &&
    !OTHERS.test(statement) &&
    coverage(statement, [{ terms: stemsOf(owned) }]) >= SAME_MATTER
  ) {
    return partly(`The source says this of ${party}`);
  }

  const pair = BOTH.exec(statement)?.slice(1) ?? [];
  const [missing, other] = pair.filter(
    (word) => !spaced(window.text).includes(spaced(word).slice(0, -1)),
  );
  if (missing && !other) return partly(`The source does not extend this to "${missing}"`);

  // A limit binds only its own clause.
  const [clause = ""] = best.text
    .split(/; |,? (?:and|but|y|pero) (?=(?:\S+ ){1,3}(?:is|are|must|may|shall|will|se|deben?)\b)/)
    .sort(
      (a, b) =>
        coverage(statement, [{ terms: stemsOf(b) }]) - coverage(statement, [{ terms: stemsOf(a) }]),
    );
  if (coverage(statement, [best]) < SAME_MATTER || KEEPS_A_LIMIT.test(statement)) return undefined;
  const [hedge] = HEDGE.exec(clause) ?? [];
  if (hedge) return partly(`The claim leaves out "${hedge}"`);
  return OBLIGES.test(statement) &&
    PERMITS.test(clause) &&
    !OBLIGES.test(best.text) &&
    !/\b(?:not?|neither)\b/i.test(statement)
    ? partly("The source allows this, and does not require it")
    : undefined;
}
