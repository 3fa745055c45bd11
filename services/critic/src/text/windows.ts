import { oneLine } from "#runtime";
import { isInstruction } from "./denials.ts";
import { introductionsOf, stemsOf, type Candidate, type Statement } from "./statements.ts";

/** About 200 tokens. The models were trained on short premises, and cost grows with length. */
const WINDOW_CHARS = 800;
const CONTEXT_CHARS = 300;
/** What a word of the claim still counts for, once a chosen statement has it. */
const COVERED_WEIGHT = 0.3;
/** A statement of this length needs twice the matches of a very short one. */
const LONG_STATEMENT_CHARS = 600;
/** Across languages only names, numbers and the first letters of cognates match. */
const COGNATE_CHARS = 4;

const CONTRAST = /^(?:however|but|yet|except|unless|sin embargo|pero|no obstante|salvo|excepto)\b/i;

/** An introduction whose list items finish its sentence. */
const UNFINISHED =
  /\b(?:never|not|cannot|\w+n['’]t|to|must|may|shall|should|nunca|no|deben?|pueden?|prohibido)[*_]*:[*_]*$/i;

/** What the model reads for a claim. */
export interface Window {
  readonly text: string;
  /** Best first. */
  readonly chosen: readonly [Candidate, ...Candidate[]];
  /** Whether the statements were picked from more than would fit. */
  readonly picked: boolean;
}

const cognatesOf = (terms: ReadonlySet<string>) =>
  new Set(Array.from(terms, (term) => (/\d/.test(term) ? term : term.slice(0, COGNATE_CHARS))));

/**
 * The statements that between them have most of a claim's rarer words, then the best of the rest,
 * and so on. They may lie far apart, or in different sources.
 */
export function* windowsFor(
  claim: string,
  candidates: readonly Candidate[],
  translated = false,
): Generator<Window, void> {
  const view = translated ? cognatesOf : (terms: ReadonlySet<string>) => terms;
  const stems = [...view(stemsOf(claim))];
  const matched = candidates.map((candidate) => {
    const terms = view(candidate.terms);
    return { candidate, held: stems.filter((stem) => terms.has(stem)) };
  });
  const rarity = stems.map((stem): [string, number] => {
    const holders = matched.filter(({ held }) => held.includes(stem)).length;
    return [stem, Math.log(1 + matched.length / (1 + holders))];
  });
  const left = new Set(matched);
  const picked = candidates.reduce((sum, { text }) => sum + text.length, 0) > WINDOW_CHARS;

  while (left.size > 0) {
    const weights = new Map(rarity);
    const chosen: Candidate[] = [];
    for (let room = Infinity; ;) {
      // A statement with none of the claim's words is read only if there is no reason to choose.
      let bestScore = picked && !translated && chosen.length > 0 ? 0 : -1;
      let best: (typeof matched)[number] | undefined;
      for (const one of left) {
        const { length } = one.candidate.text;
        const weight = one.held.reduce((sum, stem) => sum + (weights.get(stem) ?? 0), 0);
        const score = weight / (1 + length / LONG_STATEMENT_CHARS);
        if (length <= room && score > bestScore) [best, bestScore] = [one, score];
      }
      if (!best) break;
      left.delete(best);
      if (isInstruction(best.candidate.text)) continue;
      chosen.push(best.candidate);
      room = Math.min(room, WINDOW_CHARS) - best.candidate.text.length;
      for (const stem of best.held) weights.set(stem, (weights.get(stem) ?? 0) * COVERED_WEIGHT);
    }
    // A heading may match best, but it states nothing.
    const isHeading = ({ text }: Candidate) => Number(text.startsWith("#"));
    const [first, ...rest] = chosen.sort((a, b) => isHeading(a) - isHeading(b));
    if (!first) return;
    let text: string | undefined;
    yield {
      chosen: [first, ...rest],
      picked,
      // Rules need only the choice.
      get text() {
        return (text ??= textOf(claim, chosen));
      },
    };
  }
}

/** The statements in the order of their sources, each with what is needed to understand it. */
function textOf(claim: string, chosen: readonly Candidate[]): string {
  const stems = stemsOf(claim);
  const lines = new Set<string>();
  for (const one of chosen.toSorted((a, b) => a.of.index - b.of.index || a.start - b.start)) {
    const { of, at } = one;
    if (of.heading && !isInstruction(of.heading)) {
      lines.add(`${oneLine(of.heading).slice(-CONTEXT_CHARS).replace(/[.:]$/, "")}.`);
    }
    const introductions = introductionsOf(of, one).map(({ start, end }) =>
      oneLine(of.text.slice(start, end)),
    );
    const opening = UNFINISHED.test(introductions.at(-1) ?? "") ? introductions.pop() : undefined;
    for (const line of introductions) lines.add(line);
    const [before, after] = [of.statements[at - 1], of.statements[at + 1]];
    const usable = (other: Statement | undefined): other is Statement =>
      other !== undefined && other.text.length <= CONTEXT_CHARS && !isInstruction(other.text);
    // The sentence before says who "she" is. It must not carry a claim that the quote is silent on.
    const adds = () => [...stems].some((stem) => one.terms.has(stem) && !before?.terms.has(stem));
    if (of.quote && !opening && usable(before) && adds()) lines.add(before.text);
    lines.add(opening ? continued(opening, one.text) : one.text);
    if (of.quote && usable(after) && CONTRAST.test(after.text)) lines.add(after.text);
  }
  return [...lines].join(" ");
}

/** A model reads "Staff must never: Share passwords" as leave to share them. */
const continued = (opening: string, item: string) =>
  `${opening.replace(/\W+$/, "")} ${item.replace(/^\p{Lu}(?=\p{Ll})/u, (first) => first.toLowerCase())}`;

/** The share of a claim's words that some statements have. */
export function coverage(claim: string, statements: readonly Pick<Statement, "terms">[]): number {
  const stems = [...stemsOf(claim)];
  const held = stems.filter((stem) => statements.some(({ terms }) => terms.has(stem)));
  return held.length / (stems.length || 1);
}

/** How many of a claim's names and numbers the sources nowhere have. */
export function missingEntities(claim: string, candidates: readonly Candidate[]): number {
  const names = stemsOf(
    claim
      .slice(1)
      .match(/\b\p{Lu}\p{L}+|\d+/gu)
      ?.join(" ") ?? "",
  );
  const headings = stemsOf([...new Set(candidates.map(({ of }) => of.heading))].join(" "));
  const isKnown = (name: string) =>
    headings.has(name) ||
    candidates.some(({ terms, text }) => terms.has(name) && !isInstruction(text));
  return [...names].filter((name) => !isKnown(name)).length;
}
