import type { BodyOf, Judged } from "#contracts";
import type { Profile } from "../run/run.ts";

const SIZES = [
  [10_000, "under 10k characters"],
  [100_000, "10k to 100k characters"],
  [1_000_000, "100k to 1M characters"],
  [Infinity, "over 1M characters"],
] as const;

const typeOf = (source: string) =>
  /^https?:\/\//.test(source)
    ? "web"
    : (/\.([a-z][a-z0-9]{0,7})(?:#.*)?$/i.exec(source)?.[1]?.toLowerCase() ?? "other");

/** The first proposal that has findings, and the first source leaned on, describe the run. */
export function profileAfter(
  profile: Profile,
  { findings, leaned, leanedChars = 0 }: BodyOf<typeof Judged>,
): Profile {
  const source = leaned && {
    sourceType: typeOf(leaned.source),
    sourceSize: SIZES.find(([below]) => leanedChars < below)?.[1],
  };
  const firstPass = findings.length > 0 && {
    firstProposed: findings.length,
    firstPassed: findings.filter(({ verdict }) => verdict === "supported").length,
  };
  return { ...source, ...firstPass, ...profile };
}
