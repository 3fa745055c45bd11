import { Superseded, type Bus, type Job } from "#bus";
import { Halted } from "#contracts";

/** One subscription serves all of a worker's jobs, since few runs are halted. */
export class Halts {
  readonly #inHand = new Map<Job, () => void>();
  readonly stop: () => void;

  constructor(bus: Bus) {
    this.stop = bus.listen(Halted, "all", (_, { tenant, runId }) => {
      for (const [job, halt] of this.#inHand)
        if (job.runId === runId && job.tenant === tenant) halt();
    });
  }

  /** Does a job, and aborts it if its run is cancelled or ends elsewhere. */
  async watch(job: Job, work: () => Promise<void>): Promise<void> {
    let halted = false;
    this.#inHand.set(job, () => {
      halted = true;
      job.withdraw(new Superseded());
    });
    try {
      await work();
    } catch (error) {
      // The run has its result, so the job is done with.
      if (!halted) throw error;
    } finally {
      this.#inHand.delete(job);
    }
  }
}
