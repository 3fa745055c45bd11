import type { JobCensus } from "#bus";
import {
  Admitted,
  CheckAdmitted,
  ClaimsChecked,
  Dead,
  Judged,
  Proposed,
  subjectOf,
} from "#contracts";
import type { Gatekeeper } from "../dispatch/runs.ts";
import { mayBeOverdue } from "../run/jobs.ts";
import { addressOf } from "../run/run.ts";

/** A run in flight always has a message in one of these: each is sent before the last is acknowledged. */
const CARRIERS = [Admitted, Proposed, Judged, CheckAdmitted, ClaimsChecked, Dead];

export const SWEEP_MS = 2_000;

/** Longer than it takes to deliver a dead worker's job again, or than a worker may be frozen. */
const sweepsToWait = (ackWaitMs: number) => Math.max(4, (1.5 * ackWaitMs) / SWEEP_MS);

/** The part of a sweep that ends overdue runs, and requeues those whose message is gone or stuck. */
export function createLostJobFinder({ bus, store, runs, clock }: Gatekeeper, census: JobCensus) {
  /** Jobs that had no message at the last sweep. Once may be a handover that was under way. */
  let missing = new Set<string>();
  /** For each state of a run, at how many sweeps in a row no worker had its messages. */
  let disowned = new Map<string, number>();

  return async () => {
    const inFlight = await store.runs.inFlight();
    const onBus = inFlight.length > 0 ? await bus.queuedSubjects(CARRIERS) : undefined;
    const answers = census.takeAnswers();
    const [missingBefore, disownedBefore] = [missing, disowned];
    [missing, disowned] = [new Set(), new Map()];
    const rescues = inFlight.map(async (row) => {
      const { tenant, id, job, version } = row;
      const address = addressOf(row);
      if (mayBeOverdue(row, clock.now())) {
        const { run } = await runs.send(address, { type: "endIfOverdue" });
        if (run.result ?? run.ending) return;
      }
      const requeue = (reason: string) => runs.send(address, { type: "requeue", job, reason });
      const messages = CARRIERS.flatMap((queue) => {
        const subject = subjectOf(queue, tenant, id);
        const whereabouts = onBus?.get(subject);
        return whereabouts
          ? [{ ...whereabouts, disowned: answers.isDisowned(subject, whereabouts) }]
          : [];
      });
      const key = `${tenant}:${id}:${job}`;
      if (messages.length > 0) {
        const state = `${key}:${version}`;
        const sweeps = messages.every((one) => one.disowned)
          ? (disownedBefore.get(state) ?? 0) + 1
          : 0;
        disowned.set(state, sweeps);
        if (messages.every(({ ackWaitMs }) => sweeps >= sweepsToWait(ackWaitMs)))
          await requeue("No worker had its message.");
        return;
      }
      missing.add(key);
      if (!missingBefore.has(key)) return;
      // The bus has lost it and a worker has not. A second worker would pay for the same calls.
      if (CARRIERS.some((queue) => answers.isInHand(subjectOf(queue, tenant, id)))) return;
      await requeue("Its message was lost.");
    });
    await Promise.all(rescues);
    const standsStill = [...disowned.keys()].some((state) => disownedBefore.has(state));
    if (standsStill || missing.size > 0) census.call();
  };
}
