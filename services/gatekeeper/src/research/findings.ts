// Which findings are the same, which id each has, and which a run has room for.
import { LIMITS, type Disagreement, type Finding } from "#contracts";

/** Rewording cannot help a claim that there was no way to check, or that a person rejected. */
export const isCorrectable = ({ verdict, reviewed }: Finding) =>
  verdict !== "not_checked" && !reviewed;

const keyOf = ({ claim, evidence }: Finding) =>
  JSON.stringify([claim, evidence.map(({ source }) => source)]);

function firstOfEach<Item>(items: readonly Item[], key: (item: Item) => string): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => seen.size < seen.add(key(item)).size);
}

export const distinct = (findings: readonly Finding[], most: number): Finding[] =>
  firstOfEach(findings, keyOf).slice(0, most);

export const distinctConflicts = (conflicts: readonly Disagreement[]): Disagreement[] =>
  firstOfEach(conflicts, ({ claim, against }) => JSON.stringify([claim, against.snapshot])).slice(
    0,
    LIMITS.conflictsPerRun,
  );

/**
 * Gives each finding the id that it has among the `known` ones, or else a new one. A rejected claim
 * that passes on other sources is still the same finding. `ids` counts the ids given so far.
 */
export function withIds(findings: readonly Finding[], ids: number, known: readonly Finding[] = []) {
  const idOf = new Map(known.toReversed().map((finding) => [keyOf(finding), finding.id]));
  const sentAgain = new Set(findings.map(keyOf));
  const spare = known.filter((one) => one.verdict !== "supported" && !sentAgain.has(keyOf(one)));
  function inherited({ claim, verdict }: Finding) {
    const index = verdict === "supported" ? spare.findIndex((one) => one.claim === claim) : -1;
    return index < 0 ? undefined : spare.splice(index, 1)[0]?.id;
  }
  const named = findings.map((finding) => {
    const key = keyOf(finding);
    const id = idOf.get(key) ?? inherited(finding) ?? idOf.set(key, `f${++ids}`).get(key);
    return { ...finding, id };
  });
  return { findings: named, ids };
}

/** The steps' findings, in order. If there is not room for all, each step keeps its first ones. */
export function establishedBy(
  steps: readonly { readonly findings: readonly Finding[] }[],
  most: number,
  own: readonly Finding[] = [],
): Finding[] {
  const ranked = steps.flatMap(({ findings }) =>
    findings.map((finding, rank) => ({ finding, rank })),
  );
  const byRank = ranked.toSorted((a, b) => a.rank - b.rank).map(({ finding }) => finding);
  const kept = new Set(distinct([...own, ...byRank], most));
  return ranked.map(({ finding }) => finding).filter((finding) => kept.has(finding));
}
