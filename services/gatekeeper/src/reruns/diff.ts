// Two runs side by side.
import type { Access, DiffRow, RunAddress } from "#contracts";
import type { Gatekeeper } from "../dispatch/runs.ts";
import { briefOf, isSameAnswer } from "../research/diff.ts";
import { normalised } from "../research/reuse.ts";
import { askedIn, type AskedRow } from "./asked.ts";

export type Pair = readonly [before: AskedRow | undefined, after: AskedRow | undefined];

const byQuestion = ({ question, document }: AskedRow) => [normalised(question), document];
/** In turn. Customers renumber their rows, and reword them, but seldom both at once. */
const KEYS = [
  (row: AskedRow) => [row.ref, ...byQuestion(row)],
  byQuestion,
  ({ ref, document }: AskedRow) => ref && [ref, document],
];

export async function pairsOf(
  gatekeeper: Gatekeeper,
  later: RunAddress,
  since: string,
  access?: Access,
) {
  const [earlier, now] = await Promise.all([
    askedIn(gatekeeper, { ...later, runId: since }, access),
    askedIn(gatekeeper, later, access),
  ]);
  if (!earlier.isBatch && !now.isBatch) return [[earlier.rows[0], now.rows[0]] as Pair];
  const unmatched = new Set(earlier.rows);
  const matches = new Map<AskedRow, AskedRow>();
  for (const keyOf of KEYS) {
    const waiting = new Map<string, AskedRow[]>();
    for (const row of [...unmatched].filter(keyOf)) {
      const key = JSON.stringify(keyOf(row));
      waiting.set(key, [...(waiting.get(key) ?? []), row]);
    }
    for (const row of now.rows.filter((one) => !matches.has(one))) {
      const match = waiting.get(JSON.stringify(keyOf(row)))?.shift();
      if (match && unmatched.delete(match)) matches.set(row, match);
    }
  }
  return [
    ...now.rows.map((row): Pair => [matches.get(row), row]),
    ...[...unmatched].map((row): Pair => [row, undefined]),
  ];
}

export async function diffOf([earlier, later]: Pair): Promise<DiffRow> {
  const [before, after] = await Promise.all([earlier?.result(), later?.result()]);
  const { ref = null, question = "", document } = later ?? earlier ?? {};
  const ofBoth = before && after && (isSameAnswer(before, after) ? "same" : "changed");
  return {
    ref,
    question,
    document,
    change: ofBoth ?? (after ? "new" : "gone"),
    before: before ? briefOf(before) : null,
    after: after ? briefOf(after) : null,
  };
}
