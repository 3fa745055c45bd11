import {
  Admitted,
  CheckAdmitted,
  ClaimsChecked,
  Dead,
  Judged,
  Proposed,
  subjectOf,
} from "#contracts";
import type { Gatekeeper } from "./gatekeeper.ts";
import { GRACE_MS, pastDeadline } from "./leasing.ts";
import { finish, requeue, withOvertime } from "./lifecycle.ts";
import type { Run } from "./run.ts";
import { addressOf } from "./runs.ts";

/** A run in flight always has a message in one of these: each is sent before the last is acknowledged. */
const CARRIERS = [Admitted, Proposed, Judged, CheckAdmitted, ClaimsChecked, Dead];

const DOUBTFUL_SWEEPS = 8;
const STRANDED = "The bus could not say whether a worker had its message.";

/** Only once, and never during a call, since a worker may well have the job and only be slow. */
function restart(run: Run, job: number, now: number): Run {
  const before = run.trail.some((entry) => entry.type === "requeued" && entry.reason === STRANDED);
  const calling = run.holds.some(({ expiresAt }) => expiresAt > now);
  return before || calling ? run : requeue(run, job, STRANDED, now);
}

const isOverdue = ({ deadline = Infinity }: Pick<Run, "deadline">, now: number) =>
  now > deadline + GRACE_MS;

function endIfOverdue(run: Run, now: number): Run {
  if (!isOverdue(run, now)) return run;
  return run.overtime ? finish(run, pastDeadline(run), now) : withOvertime(run, now);
}

/** The part of a sweep that ends overdue runs, and requeues those whose message is gone. */
export function createRescue({ worker: { bus }, runs, rows, dispatcher, now }: Gatekeeper) {
  /** Jobs that had no message at the last sweep. Once may be a handover that was under way. */
  let missing = new Set<string>();
  /** For each state of a run, how many sweeps have found it with only a doubtful message. */
  let doubts = new Map<string, number>();

  return async () => {
    const inFlight = await rows.find(
      { stage: { $in: ["offered", "running"] } },
      { fields: ["tenant", "id", "job", "deadline", "version"] },
    );
    const onBus = inFlight.length > 0 ? await bus.queuedSubjects(CARRIERS) : undefined;
    const [missingBefore, doubtsBefore] = [missing, doubts];
    [missing, doubts] = [new Set(), new Map()];
    const rescues = inFlight.map(async (row) => {
      const { tenant, id, job, version } = row;
      const address = addressOf(row);
      if (isOverdue(row, now()))
        return dispatcher.followUp(await runs.change(address, (run) => endIfOverdue(run, now())));
      const messages = CARRIERS.flatMap((queue) => onBus?.get(subjectOf(queue, tenant, id)) ?? []);
      const key = `${tenant}:${id}:${job}`;
      if (messages.length > 0) {
        const state = `${key}:${version}`;
        const count = (doubtsBefore.get(state) ?? 0) + Number(!messages.includes("live"));
        if (count >= DOUBTFUL_SWEEPS) await runs.change(address, (run) => restart(run, job, now()));
        else if (count > 0) doubts.set(state, count);
        return;
      }
      missing.add(key);
      if (!missingBefore.has(key)) return;
      await runs.change(address, (run) => requeue(run, job, "Its message was lost.", now()));
    });
    await Promise.all(rescues);
  };
}
