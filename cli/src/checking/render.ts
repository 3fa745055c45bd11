import type { Verdict as VerdictName } from "#contracts";
import { cellOf, placesOf, WORDS } from "#exports";
import { clip, oneLine, plural } from "#runtime";
import type { Verdict } from "./batches.ts";

const SHOWN_CHARS = 300;

/** `file:line: level: message`, which editors and CI can link, then the claim and the source. */
export function renderVerdict(where: string, level: string, one: Verdict): string {
  const deciding = one.span ?? one.evidence[0];
  const shown = (text: string) => clip(oneLine(text), SHOWN_CHARS);
  const place = deciding && [oneLine(deciding.source), ...placesOf(deciding, WORDS.en)].join(", ");
  return [
    `${where}: ${level}: ${one.verdict}: ${oneLine(one.reason)}`,
    one.claim.trim() && `    ${shown(one.claim)}`,
    deciding && `    ${place}: "${shown(deciding.quote)}"`,
    deciding?.cell && `    ${shown(cellOf(deciding, WORDS.en) ?? "")}`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function renderTally(tally: ReadonlyMap<VerdictName, number>): string {
  const total = [...tally.values()].reduce((sum, count) => sum + count, 0);
  const counts = [...tally]
    .sort(([, a], [, b]) => b - a)
    .map(([name, count]) => `${count} ${name}`);
  return total === 0 ? "No claims." : `${plural(total, "claim")}: ${counts.join(", ")}.`;
}
