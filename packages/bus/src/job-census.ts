// Replicas of a stream can disagree, and a consumer then waits for ever on a job that it cannot
// deliver again. To the server that looks like a slow job, so the workers are asked.
import { JobsInHand, CensusCalled, type QueueContract, type RunAddress } from "#contracts";
import { digest, newId } from "#runtime";
import type { Bus } from "./bus.ts";
import { EVERYONE } from "./envelope.ts";
import type { Whereabouts } from "./streams.ts";

type Events = Pick<Bus, "emit" | "listen">;

/** Short, so that the jobs of 10,000 slots fit in one message. */
const markOf = (subject: string) => digest(subject).slice(0, 16);

/** A worker's side. Returns the way to stop. */
export function answerCensus(
  bus: Events,
  { path }: QueueContract,
  subjects: () => string[],
  worker = newId(),
) {
  return bus.listen(CensusCalled, { tenant: EVERYONE }, (_, caller) =>
    bus.emit(JobsInHand, caller, { queue: path, worker, jobs: subjects().map(markOf) }),
  );
}

export interface CensusAnswers {
  /** Whether a worker has said that it has the job of this subject. */
  readonly isInHand: (subject: string) => boolean;
  /** Whether the workers have said that none of them has it. */
  readonly isDisowned: (subject: string, whereabouts: Whereabouts) => boolean;
}

export class JobCensus {
  readonly stop: () => void;
  readonly #bus: Events;
  readonly #caller: RunAddress;
  #answers = new Map<string, { workers: Set<string>; jobs: Set<string> }>();

  constructor(bus: Events, id = newId()) {
    this.#caller = { tenant: EVERYONE, runId: id };
    this.#bus = bus;
    this.stop = bus.listen(JobsInHand, this.#caller, ({ queue, worker, jobs }) => {
      const heard = this.#answers.get(queue) ?? { workers: new Set(), jobs: new Set() };
      heard.workers.add(worker);
      for (const job of jobs) heard.jobs.add(job);
      this.#answers.set(queue, heard);
    });
  }

  /** Does not wait, so that the answer of a busy worker counts whenever it comes. */
  call(): void {
    this.#bus.emit(CensusCalled, this.#caller, {});
  }

  /** Uses up the answers that have come. */
  takeAnswers(): CensusAnswers {
    const answers = this.#answers;
    this.#answers = new Map();
    return {
      isInHand: (subject) => [...answers.values()].some(({ jobs }) => jobs.has(markOf(subject))),
      isDisowned(subject, { queue, askingWorkers }) {
        const heard = answers.get(queue);
        // With no worker asking, the job may be waiting. One that asks but does not answer, as an
        // older version does not, may have it.
        if (!heard || askingWorkers === 0 || heard.workers.size < askingWorkers) return false;
        return !heard.jobs.has(markOf(subject));
      },
    };
  }
}
