// A run's stage says what must be published, so its state and its outbox are one write.
import { Admitted, Amended, CheckAdmitted, Finished, Halted, type Result } from "#contracts";
import { kindOf, type Run } from "../kinds/table.ts";
import { pausedEvent } from "../run/review.ts";
import {
  addressOf,
  enqueue,
  isUnannounced,
  ONCE_ANNOUNCED,
  publish,
  type Effect,
} from "../run/run.ts";
import { forMessage } from "./result.ts";

const JOB_QUEUES = { researcher: Admitted, critic: CheckAdmitted };

/** Changes whenever there is something new to tell. */
export const announcementOf = ({ stage, round, amendments, ending }: Run) =>
  `${stage} ${round} ${amendments} ${ending?.cause}`;

export const finishedEvent = (run: Run, result: Result) =>
  publish(Finished, addressOf(run), forMessage(run, result), "result");

export function messagesFor(run: Run): Effect[] {
  const { stage, job, result } = run;
  const kind = kindOf(run);
  if (stage === "queued") return [{ type: "offerNext" }];
  if (stage === "offered")
    return [enqueue(JOB_QUEUES[kind.worker], addressOf(run), { job }, String(job))];
  if (stage === "pausing") return [pausedEvent(run)];
  if (stage === "delegating") return kind.announce?.(run) ?? [];
  return stage === "finishing" && result ? messagesOfResult(run, result) : [];
}

function messagesOfResult(run: Run, result: Result): Effect[] {
  const { parent, delivered, amendments: version = 0 } = run;
  const address = addressOf(run);
  const sent = forMessage(run, result);
  const effects: Effect[] = sent.abridged ? [{ type: "storeResult", result, version }] : [];
  // Services hear first, so that a question asked in reply to this answer can recall it.
  effects.push(...(kindOf(run).announce?.(run) ?? []));
  // A complete run has been through its last worker's hands.
  if (result.status !== "complete") effects.push(publish(Halted, address, {}, "result"));
  if (parent) return effects;
  if (!delivered) effects.push(publish(Finished, address, sent, "result"));
  if (version > 0) effects.push(publish(Amended, address, sent, String(version)));
  return effects;
}

/** If the run has moved on since `what` was announced, that is still to announce. */
export function announced(run: Run, { what }: { what: string }): Run {
  const { stage, result } = run;
  if (what !== announcementOf(run) || !isUnannounced(stage)) return run;
  // A large result has been stored apart by now.
  const told = {
    ...run,
    stage: ONCE_ANNOUNCED[stage],
    ...(result && { result: forMessage(run, result), delivered: true }),
  };
  return kindOf(run).afterAnnouncing?.(told) ?? told;
}
