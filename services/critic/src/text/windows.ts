import { clip } from "#runtime";
import { isInstruction } from "./denials.ts";
import { headingIn } from "./layout.ts";
import { withoutMarkup } from "./markup.ts";
import { introductionsOf, stemsOf, type Candidate, type Statement } from "./statements.ts";
import { synonymsOf } from "./synonyms.ts";

/** About 200 tokens. The models were trained on short premises, and cost grows with length. */
const WINDOW_CHARS = 900;
const CONTEXT_CHARS = 300;
/** What a word of the claim still counts for, once a chosen statement has it. */
const COVERED_WEIGHT = 0.3;
/** A statement of this length needs twice the matches of a very short one. */
const LONG_STATEMENT_CHARS = 2_500;
/** Over 1, a rare word outweighs several common ones. */
const RARITY_POWER = 1.4;
/** Across languages only names, numbers and the first letters of cognates match. */
const COGNATE_CHARS = 4;

/** What a word of the claim's context counts for, and a synonym of one of its own. */
const HINT_WEIGHT = 0.4;
const SYNONYM_WEIGHT = 0.7;
/** Past this many statements, one is read only for a word that the others lack. */
const FREELY_CHOSEN = 3;
/** How many of the best statements are read with their neighbours. */
const WITH_NEIGHBOURS = 2;

/** A window this short has room for the sentences around its best one. */
const SHORT_WINDOW_CHARS = 450;

const FRONT_MATTER = /^(?:--- )?[a-z_]+: .* [a-z_]+: /;
/** It introduces every clause of a contract, and bears on none. */
const PREAMBLE = /\b(?:agrees?|agreed|acuerdan)\b[^.]{0,30}(?:as follows|lo siguiente):$/i;
const EXCEPTION =
  /^\W*(?:however|but|yet|except\w*|unless|otherwise|in all other|notwithstanding|nevertheless|sin embargo|pero|no obstante|salvo|excep\w+)\b|\b(?:(?:is|are) exempt|do(?:es)? not (?:apply|need)|no se aplica|quedan? exent)/i;
const REFERS_BACK =
  /^\W*(?:it|they|he|she|this|these|those|such|his|her|their|est[oa]s?|ell[oa]s?|dich[oa]s?)\b/i;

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
  { translated = false, hint = "" } = {},
): Generator<Window, void> {
  const view = translated ? cognatesOf : (terms: ReadonlySet<string>) => terms;
  const own = view(stemsOf(claim));
  const stems = [...new Set([...own, ...view(stemsOf(hint))])];
  const matched = candidates.map((candidate) => {
    const terms = view(candidate.terms);
    const isAlike = (stem: string) => synonymsOf(stem).some((other) => terms.has(other));
    return { candidate, terms, held: stems.filter((stem) => terms.has(stem) || isAlike(stem)) };
  });
  const rarityOf = (holders: number) =>
    Math.log(1 + (matched.length - holders + 0.5) / (holders + 0.5)) ** RARITY_POWER;
  // A synonym may be a far commoner word, and must not make the claim's own seem common.
  const worth = new Map(
    stems.map((stem) => {
      const share = own.has(stem) ? 1 : HINT_WEIGHT;
      const exact = matched.filter(({ terms }) => terms.has(stem)).length;
      const any = matched.filter(({ held }) => held.includes(stem)).length;
      return [
        stem,
        { exact: share * rarityOf(exact), alike: share * SYNONYM_WEIGHT * rarityOf(any) },
      ];
    }),
  );
  const left = new Set(matched);
  const picked = candidates.reduce((sum, { text }) => sum + text.length, 0) > WINDOW_CHARS;

  while (left.size > 0) {
    const chosen: Candidate[] = [];
    const covered = new Set<string>();
    for (let room = Infinity; ;) {
      // A statement with none of the claim's words is read only if there is no reason to choose.
      let bestScore = picked && !translated && chosen.length > 0 ? 0 : -1;
      let best: (typeof matched)[number] | undefined;
      for (const one of left) {
        const { length } = one.candidate.text;
        const isFull = picked && !translated && chosen.length >= FREELY_CHOSEN;
        if (isFull && one.held.every((stem) => covered.has(stem))) continue;
        const weight = one.held.reduce(
          (sum, stem) =>
            sum +
            (worth.get(stem)?.[one.terms.has(stem) ? "exact" : "alike"] ?? 0) *
              (covered.has(stem) ? COVERED_WEIGHT : 1),
          0,
        );
        const score = weight / (1 + length / LONG_STATEMENT_CHARS);
        if (length <= room && score > bestScore) [best, bestScore] = [one, score];
      }
      if (!best) break;
      left.delete(best);
      const words = best.candidate.text;
      if (isInstruction(words) || (chosen.length > 0 && FRONT_MATTER.test(words))) continue;
      if (chosen.some(({ text }) => text === words)) continue;
      chosen.push(best.candidate);
      room = Math.min(room, WINDOW_CHARS) - best.candidate.text.length;
      for (const stem of best.held) covered.add(stem);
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
  const lines = new Map<string, string>();
  // "These are exempt" means something else in each place where it stands.
  const add = (line: string, place?: number) => {
    const sentence = asSentence(line);
    lines.set(REFERS_BACK.test(line) ? `${place} ${sentence}` : sentence, sentence);
  };
  const isShort = chosen.reduce((sum, { text }) => sum + text.length, 0) < SHORT_WINDOW_CHARS;
  for (const one of chosen.toSorted((a, b) => a.of.index - b.of.index || a.start - b.start)) {
    const { of, at, caption } = one;
    const isLeading = of.quote !== undefined || chosen.indexOf(one) < WITH_NEIGHBOURS;
    const section = of.quote && of.parts ? "" : isLeading && headingIn(of, one.start);
    for (const title of [
      of.heading?.slice(-CONTEXT_CHARS),
      section,
      clip(caption ?? "", CONTEXT_CHARS),
    ]) {
      if (title && !isInstruction(title)) add(title.replace(/[.:]?$/, "."));
    }
    const introductions = introductionsOf(of, one).map(({ start, end }) =>
      withoutMarkup(of.text.slice(start, end)),
    );
    const opening = UNFINISHED.test(introductions.at(-1) ?? "") ? introductions.pop() : undefined;
    for (const line of introductions) if (!PREAMBLE.test(line)) add(line);
    const [before, after] = [of.statements[at - 1], of.statements.slice(at + 1, at + 3)];
    const usable = (other: Statement | undefined): other is Statement =>
      isLeading &&
      caption === undefined &&
      other !== undefined &&
      other.text.length <= CONTEXT_CHARS &&
      other.caption === undefined &&
      !other.text.startsWith("#") &&
      !FRONT_MATTER.test(other.text) &&
      !isInstruction(other.text);
    // The sentence before says who "she" is. It must not carry a claim that the quote is silent on.
    const adds = () => [...stems].some((stem) => one.terms.has(stem) && !before?.terms.has(stem));
    const hasRoom = isShort && !of.quote && one === chosen[0];
    const needsBefore = of.quote ? adds() : hasRoom || REFERS_BACK.test(one.text);
    if (!opening && usable(before) && needsBefore) add(before.text, before.start);
    add(opening ? continued(opening, one.text) : one.text, one.start);
    for (const [n, next] of after.entries()) {
      if (!usable(next)) break;
      const goesOn = !of.quote && (REFERS_BACK.test(next.text) || (hasRoom && n === 0));
      if (!goesOn && !EXCEPTION.test(next.text)) break;
      add(next.text, next.start);
    }
  }
  return [...lines.values()].join(" ");
}

/** A row or a heading, as a sentence. */
const asSentence = (line: string) =>
  withoutMarkup(
    /^[|#]/.test(line) ? `${line.replace(/^\| ?|[ |.]+$/g, "").replaceAll(" | ", "; ")}.` : line,
  );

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
  const headings = stemsOf(
    [...new Set(candidates.flatMap(({ of, caption }) => [of.heading, caption]))].join(" "),
  );
  const isKnown = (name: string) =>
    headings.has(name) ||
    candidates.some(({ terms, text }) => terms.has(name) && !isInstruction(text));
  return [...names].filter((name) => !isKnown(name)).length;
}
