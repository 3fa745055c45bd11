import type { Disagreement, Finding, Result } from "#contracts";
import { plural } from "#runtime";
import { wordsOf } from "#search";

/** A finding that passed with less than this was not far from failing. */
const CLEAR_SCORE = 0.8;

/** Copies of a document, or of a sentence, count as one source. */
function independentSources(findings: readonly Finding[]): number {
  const evidence = findings.flatMap((finding) => finding.evidence);
  const snapshots = new Set(evidence.map(({ snapshot }) => snapshot));
  const wordings = new Set(evidence.map(({ quote }) => wordsOf(quote).toString()));
  return Math.min(snapshots.size, wordings.size);
}

/** From verdicts and sources alone. What a model thinks of its own answer plays no part. */
export function confidenceOf({
  status,
  mode,
  short,
  retrieval,
  findings,
  rejected,
  conflicts = [],
}: Pick<Result, "status" | "short" | "retrieval" | "findings" | "rejected"> & {
  mode: string;
  conflicts?: readonly Disagreement[] | undefined;
}): Result["confidence"] {
  if (findings.length === 0) return { level: "none", reason: "There is no checked finding." };
  const basis = `${plural(findings.length, "finding")} passed, from ${plural(independentSources(findings), "source")}`;
  const at = (level: Result["confidence"]["level"], rest: string) => ({
    level,
    reason: basis + rest,
  });
  if (conflicts.length > 0) return at("low", ", but the sources disagree.");
  if (status !== "complete") return at("low", ", but the answer is not whole.");
  if (short?.review) return at("medium", ", and a person should read the answer.");
  if (mode === "local") return at("high", ", and the answer passed by a clear margin.");
  if (mode === "extractive" && retrieval?.method === "lexical")
    return at("medium", ". This is only a word match: no model has read whether it answers.");
  if (mode === "extractive")
    return at("medium", ". The quotes are exact, and were chosen by similarity.");

  const corroborated = findings.every(
    ({ claim }) => independentSources(findings.filter((other) => other.claim === claim)) > 1,
  );
  if (corroborated) return at("high", ", and each rests on more than one.");
  if (rejected.length > 0) return at("medium", `, and ${rejected.length} did not.`);
  if (findings.some(({ score = 1, reviewed }) => !reviewed && score < CLEAR_SCORE))
    return at("medium", ", though not all by a clear margin.");
  return at("high", ", and none was rejected.");
}
