// What a person decides in one run reaches others: later ones, its copies and its steps.
import type { Finding, Result } from "#contracts";
import type { Run } from "../kinds/table.ts";
import type { Command } from "../machine/decide.ts";
import { keptAnswerOf } from "../research/approved-answers.ts";
import { documentMarksOf, rejectionOf, rulingKeyOf, rulingsIn } from "../research/overruled.ts";
import { wholeResult } from "../store/large-results.ts";
import type { GatekeeperStore } from "../store/port.ts";

export async function wholeOf(store: GatekeeperStore, run: Run) {
  const result = await wholeResult(store, run);
  return result && { result, version: run.amendments ?? 0 };
}

export async function rulingsOn(
  store: GatekeeperStore,
  tenant: string,
  findings: readonly Finding[],
) {
  const marks = documentMarksOf(findings.filter(({ verdict }) => verdict === "supported"));
  return marks.length > 0 ? store.rulings.on(tenant, marks) : [];
}

/** Whether a person has rejected one of these findings, in any run, after the time `since`. */
export async function anyRejected(
  store: GatekeeperStore,
  tenant: string,
  findings: readonly Finding[],
  since?: string,
) {
  const rulings = await rulingsOn(store, tenant, findings);
  return findings.some((finding) => rejectionOf(finding, rulings, since));
}

interface Related {
  read(runId: string): Promise<Run | undefined>;
  send(runId: string, command: Command): Promise<unknown>;
}

export async function keepDecisions(
  store: GatekeeperStore,
  run: Run,
  result: Result,
  related: Related,
) {
  const { tenant, id } = run;
  const rulings = rulingsIn(result);
  await Promise.all([
    run.kind === "research" && run.decided && store.answers.put(keptAnswerOf(run, result)),
    ...rulings.map((ruled) =>
      store.rulings.add(tenant, rulingKeyOf(ruled), documentMarksOf([ruled]), ruled),
    ),
  ]);
  if (rulings.length === 0) return;
  const steps = (result.plan ?? []).map((step) => step.id);
  const origin = result.reused ? [result.reused.from] : [];
  // Each run that this changes passes it on in turn, and so it reaches the copies of copies.
  for (const runId of [...origin, ...steps, ...(await store.runs.copiesOf(tenant, id))]) {
    const other = await related.read(runId);
    if (other)
      await related.send(runId, {
        type: "shareRulings",
        rulings,
        whole: await wholeOf(store, other),
      });
  }
}
