import type { Bus } from "#bus";
import {
  GetExcerpts,
  LIMITS,
  partsOfReason,
  reasonFrom,
  SearchPassages,
  type Claim,
  type Disagreement,
  type Evidence,
  type Scope,
} from "#contracts";
import { clip, oneLine } from "#runtime";
import { dateOf, overlap, sameWords } from "#search";
import type { Case } from "../claim/case.ts";
import { evidenceAt } from "../claim/source-text.ts";
import type { LocalChecker } from "../pipeline/local-checker.ts";
import { withOnes } from "../rules/quantities.ts";
import { wordsFor } from "../rules/respelling.ts";
import { rivalryWith, type Rivalry } from "./measures.ts";
import { sentencesIn, type PassageSentences, type Sentence } from "./sentences.ts";
import { comparable, haveSameSubject, namesSubjectOf } from "./subjects.ts";

/** Enough that a source's own passages, which match best, leave room for others'. */
const PASSAGES_SEARCHED = 12;
const COMPARED_PER_SENTENCE = 4;

interface ConflictSearch {
  readonly bus: Bus;
  readonly checker: LocalChecker;
  readonly sentences: PassageSentences;
  readonly tenant: string;
  readonly scope: Scope;
  readonly question: string;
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

async function conflictsWith(
  { bus, checker, sentences, tenant, scope, question }: ConflictSearch,
  claim: string,
  ours: Sentence,
  cited: readonly Sentence[],
): Promise<Disagreement[]> {
  const query = { scope, query: ours.text, limit: PASSAGES_SEARCHED, lexical: true };
  const { passages } = await bus.call(SearchPassages, tenant, query);
  const isNear = namesSubjectOf(ours);
  const rivalryOf = rivalryWith(ours, question);
  const read = passages
    .filter(({ snapshot, text }) => snapshot !== ours.of.snapshot && (rivalryOf || isNear(text)))
    .flatMap((hit) => sentences.of(tenant, hit))
    .concat(cited.filter(({ of }) => of.snapshot !== ours.of.snapshot))
    .map((theirs) => ({ theirs, rivalry: rivalryOf?.(theirs) }));
  // A source that says what we do agrees with it, whatever else it lists.
  const agreeing = read
    .filter(({ theirs, rivalry }) => rivalry === "agrees" || sameWords(theirs.text, ours.text))
    .map(({ theirs }) => theirs.of.snapshot);
  const compared = read
    .flatMap(({ theirs, rivalry }) => {
      if (rivalry === "agrees" || agreeing.includes(theirs.of.snapshot)) return [];
      const isAlike = isNear(theirs.text) && haveSameSubject(ours, theirs, question);
      return isAlike || rivalry
        ? { theirs, rivalry, isAlike, isSure: isAlike || rivalry?.isPlain }
        : [];
    })
    .sort((a, b) => Number(b.isSure) - Number(a.isSure));

  const conflicts = compared
    .slice(0, COMPARED_PER_SENTENCE)
    .map(async ({ theirs, rivalry, isAlike }) => {
      const [ourWords, theirWords] = comparable(ours.text, theirs.text);
      const reason =
        (isAlike && (await checker.contradiction(ourWords, { text: theirWords }))?.reason) ||
        (rivalry && (await reworded(checker, ours.text, theirs.text, rivalry)));
      const [evidence, against] = [
        evidenceAt(ours.of, ours.range),
        evidenceAt(theirs.of, theirs.range),
      ];
      if (!reason || !evidence || !against) return [];
      const named = namingBoth(reason, evidence.source, against.source);
      return [{ claim, evidence, against, reason: clip(named, LIMITS.reasonChars) }];
    });
  return (await Promise.all(conflicts)).flat();
}

/** A verdict speaks of a claim and its source, but here both sides are documents. */
function namingBoth(verdict: string, first: string, second: string): string {
  const [part] = partsOfReason(verdict);
  const { claimed: ours, found: theirs } = part && "params" in part ? part.params : {};
  return reasonFrom([
    ours && theirs
      ? { code: "documents_differ", params: { first, ours, second, theirs } }
      : { code: "documents_disagree", params: { first, second } },
  ]);
}

/** Two sentences conflict if, given the same figure, they would say the same. */
async function reworded(checker: LocalChecker, ours: string, theirs: string, rivalry: Rivalry) {
  const reason = `The claim says ${rivalry.ours.shown}, but the source says ${rivalry.theirs.shown}.`;
  if (rivalry.isPlain) return reason;
  const [a, b] = [withOnes(ours), withOnes(theirs)];
  const withUnit = rivalry.ours.unit !== rivalry.theirs.unit;
  const [own, other] = [wordsFor(rivalry.ours, a, withUnit), wordsFor(rivalry.theirs, b, withUnit)];
  if (!own || !other) return undefined;
  const equalled = b.slice(0, other.at) + own.words + b.slice(other.at + other.words.length);
  return (await checker.sayTheSame(a, equalled)) ? reason : undefined;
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
