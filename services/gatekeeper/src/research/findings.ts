import { LIMITS, type Disagreement, type Finding } from "#contracts";
import { digest } from "#runtime";
import type { RunStep } from "../run/run.ts";

/** Rewording cannot help a claim that there was no way to check. */
export const isCorrectable = ({ verdict }: Finding) => verdict !== "not_checked";

const firstOfEach = <Item>(items: readonly Item[], keyOf: (item: Item) => unknown) => {
  const keys = items.map((item) => digest(keyOf(item)));
  return items.filter((_, index) => keys.indexOf(keys[index] ?? "") === index);
};

export const distinct = (findings: readonly Finding[]): Finding[] =>
  firstOfEach(findings, ({ claim, evidence }) => [claim, evidence.map((e) => e.source)]).slice(
    0,
    LIMITS.findingsPerRun,
  );

export const distinctConflicts = (conflicts: readonly Disagreement[]): Disagreement[] =>
  firstOfEach(conflicts, ({ claim, against }) => [claim, against.snapshot]).slice(
    0,
    LIMITS.conflictsPerRun,
  );

/** The steps' findings, in order. If there is not room for all, each step keeps its first ones. */
export function establishedBy(steps: readonly RunStep[], own: readonly Finding[] = []): Finding[] {
  const ranked = steps.flatMap(({ findings }) =>
    findings.map((finding, rank) => ({ finding, rank })),
  );
  const kept = distinct([
    ...own,
    ...ranked.toSorted((a, b) => a.rank - b.rank).map((r) => r.finding),
  ]);
  return ranked.map(({ finding }) => finding).filter((finding) => kept.includes(finding));
}
