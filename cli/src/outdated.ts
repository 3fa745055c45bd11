import type { Bus } from "#bus";
import {
  GetStanding,
  QUOTES_PER_STANDING,
  type Finding,
  type Result,
  type Role,
  type Standing,
} from "#contracts";
import { withChangedSources } from "#exports";
import { isOutage, oneLine } from "#runtime";
import type { Context } from "./command.ts";
import { note } from "./terminal.ts";

type Marked = Finding & { outdated?: (Standing & { source: string })[] };

/** The library knows what has changed. A command that cannot run one does without, and says so. */
export const withLibrary = ({ settings }: Context, role: Role): Role[] =>
  settings.natsUrl && !settings.mongodbUrl ? [role] : [role, "library"];

function unmarked<T>(error: unknown, asTheyAre: T): T {
  if (!isOutage(error)) throw error;
  note("The library did not answer, so findings were not checked against today's documents.");
  return asTheyAre;
}

export const markChanged = <R extends Result>(bus: Bus, tenant: string, results: R[]) =>
  withChangedSources(results, (evidence) => bus.call(GetStanding, tenant, { evidence })).catch(
    (error: unknown) => unmarked(error, results),
  );

/** The findings, each with those of its quotes that their documents no longer hold. */
export async function marked(bus: Bus, tenant: string, findings: Finding[]): Promise<Marked[]> {
  const quotes = findings.flatMap(({ evidence }) => evidence);
  const standings: Standing[] = [];
  try {
    while (standings.length < quotes.length) {
      const evidence = quotes.slice(standings.length, standings.length + QUOTES_PER_STANDING);
      standings.push(...(await bus.call(GetStanding, tenant, { evidence })).standings);
    }
  } catch (error) {
    return unmarked(error, findings);
  }
  return findings.map((finding) => {
    const outdated = finding.evidence.flatMap(({ source }) => {
      const standing = standings.shift();
      const isGone = standing?.state === "changed" || standing?.state === "removed";
      return isGone ? [{ source, ...standing }] : [];
    });
    return outdated.length > 0 ? { ...finding, outdated } : finding;
  });
}

export function renderOutdated(findings: readonly Marked[]): string[] {
  const lines = findings.flatMap(({ claim, outdated = [] }) =>
    outdated.map(({ source, state, now }) => {
      const fate = state === "removed" ? "was removed." : "has changed.";
      return `  - ${claim}\n    ${source} ${fate}${now ? ` It now says: "${oneLine(now.quote)}"` : ""}`;
    }),
  );
  return lines.length > 0 ? [["Outdated since this run:", ...lines].join("\n")] : [];
}
