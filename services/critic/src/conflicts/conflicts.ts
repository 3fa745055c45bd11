import type { Bus } from "#bus";
import {
  GetExcerpts,
  LIMITS,
  SearchPassages,
  type Claim,
  type Disagreement,
  type Evidence,
  type Scope,
} from "#contracts";
import { clip, oneLine } from "#runtime";
import { overlap, sameWords, sentencesOf, type Range } from "#search";
import type { Case } from "../claim/case.ts";
import { evidenceAt, excerptText, headingAt, type SourceText } from "../claim/source-text.ts";
import type { LocalChecker } from "../pipeline/local-checker.ts";
import { dateOf } from "./document-date.ts";
import { comparable, haveSameSubject, namesSubjectOf, type SentenceInContext } from "./subjects.ts";

/** Enough that a source's own passages, which match best, leave room for others'. */
const PASSAGES_SEARCHED = 12;
const COMPARED_PER_SENTENCE = 4;

interface ConflictSearch {
  readonly bus: Bus;
  readonly checker: LocalChecker;
  readonly tenant: string;
  readonly scope: Scope;
  readonly question: string;
}

interface Sentence extends SentenceInContext {
  readonly of: SourceText;
  readonly range: Range;
}

/** The sentences of other sources that contradict those on which passed claims rest. */
export async function findConflicts(
  search: ConflictSearch,
  passed: readonly Case[],
): Promise<Disagreement[]> {
  // A claim may be reworded or translated, so it is the source's sentence that is compared.
  const cited = passed.flatMap(({ claim, citations }) =>
    citations.flatMap(({ of, quote }) =>
      sentencesIn(of)
        .filter(({ range }) => quote && overlap(range, quote))
        .map((sentence) => ({ claim, sentence })),
    ),
  );
  // A web page is in no scope, but two findings can still disagree.
  const others = cited.map(({ sentence }) => sentence);
  const found = await Promise.all(
    cited.map(({ claim, sentence }) => conflictsWith(search, claim, sentence, others)),
  );

  const distinct = new Map<string, Disagreement>();
  for (const conflict of found.flat()) {
    const places = [conflict.evidence, conflict.against].map((e) => `${e.snapshot}@${e.start}`);
    const key = places.sort().join();
    if (!distinct.has(key)) distinct.set(key, conflict);
  }
  return Promise.all(
    [...distinct.values()].slice(0, LIMITS.conflictsPerRun).map(async (conflict) => ({
      ...conflict,
      evidence: await dated(search, conflict.evidence),
      against: await dated(search, conflict.against),
    })),
  );
}

function sentencesIn(of: SourceText): Sentence[] {
  return of.parts.flatMap((part) =>
    sentencesOf(of.text, part).map((range) => ({
      of,
      range,
      text: of.text.slice(range.start, range.end),
      source: of.source,
      heading: headingAt(of, range.start),
      passage: of.text.slice(part.start, part.end),
    })),
  );
}

async function conflictsWith(
  { bus, checker, tenant, scope, question }: ConflictSearch,
  claim: string,
  ours: Sentence,
  cited: readonly Sentence[],
): Promise<Disagreement[]> {
  const query = { scope, query: ours.text, limit: PASSAGES_SEARCHED, lexical: true };
  const { passages } = await bus.call(SearchPassages, tenant, query);
  const isNear = namesSubjectOf(ours);
  const candidates = passages
    .filter(({ snapshot, text }) => snapshot !== ours.of.snapshot && isNear(text))
    .flatMap((hit) => sentencesIn(excerptText(hit, { ...hit, before: "", after: "" })))
    .concat(cited.filter(({ of }) => of.snapshot !== ours.of.snapshot))
    .filter(({ text }) => isNear(text));
  // A source that has our sentence too agrees with it, whatever else it lists.
  const agreeing = candidates.filter(({ text }) => sameWords(text, ours.text));
  const sameSubject = candidates.filter(
    (theirs) =>
      !agreeing.some(({ of }) => of.snapshot === theirs.of.snapshot) &&
      haveSameSubject(ours, theirs, question),
  );

  const conflicts = sameSubject.slice(0, COMPARED_PER_SENTENCE).map(async ({ of, range, text }) => {
    const [ourWords, theirWords] = comparable(ours.text, text);
    const found = await checker.contradiction(ourWords, { text: theirWords });
    const [evidence, against] = [evidenceAt(ours.of, ours.range), evidenceAt(of, range)];
    if (!found || !evidence || !against) return [];
    return [{ claim, evidence, against, reason: clip(found.reason, LIMITS.reasonChars) }];
  });
  return (await Promise.all(conflicts)).flat();
}

async function dated({ bus, tenant }: ConflictSearch, evidence: Evidence) {
  const spans = [{ snapshot: evidence.snapshot, start: 0, end: 1 }];
  const [opening] = (await bus.call(GetExcerpts, tenant, { spans })).excerpts;
  const date = dateOf(evidence.source, opening ?? { heading: "", text: "" });
  return { ...evidence, ...(date && { date }) };
}

const cites = ({ evidence }: Claim, side: Evidence) =>
  evidence.some((own) => own.snapshot === side.snapshot && overlap(own, side));

/** The contradicting sentences that no claim quotes yet, as claims. */
export const opposingClaimsOf = (
  conflicts: readonly Disagreement[],
  claims: readonly Claim[],
): Claim[] =>
  conflicts
    .filter(({ against }) => !claims.some((claim) => cites(claim, against)))
    .map(({ against: { date: _date, ...quoted } }) => ({
      claim: oneLine(quoted.quote),
      evidence: [quoted],
    }));

/** Claims that a dated conflict involves come first, the latest leading. The rest keep their order. */
export function newestFirst<C extends Claim>(
  claims: readonly C[],
  conflicts: readonly Disagreement[],
): C[] {
  const sides = conflicts.flatMap(({ evidence, against }) => [evidence, against]);
  const dateOf = (claim: C) => sides.find((side) => cites(claim, side))?.date ?? "";
  return claims.toSorted((a, b) => dateOf(b).localeCompare(dateOf(a)));
}
