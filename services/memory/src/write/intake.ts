import { consume } from "#bus";
import { Passed } from "#contracts";
import { sleep, within, type Stop } from "#runtime";
import { reconcile } from "../consistency/conflicts.ts";
import type { Replica } from "../index/replica.ts";
import { userStatementsIn } from "../text/user-statements.ts";
import { learn } from "./learning.ts";

const PATIENCE_MS = 2_000;
const LOOK_MS = 25;

export interface Intake {
  readonly stop: Stop;
  /** Resolves once a person's words that this replica has in hand, or found waiting at its start, are stored. */
  settled(tenant: string): Promise<void>;
  /** Resolves once what finished runs have queued is stored, or after a short while. */
  drained(): Promise<void>;
}

/** Takes in what finished runs established. */
export async function startIntake(replica: Replica): Promise<Intake> {
  const { worker } = replica;
  const inHand = new Set<{ tenant: string; isPersonal: boolean; done: Promise<unknown> }>();

  const stop = await consume(worker, Passed, async (passed, job) => {
    const userStatements = userStatementsIn(passed.question ?? "");
    const done = learn(replica, job, passed, userStatements).then((fresh) =>
      // A critic that stopped along with this replica is not waited for.
      reconcile(replica, job.tenant, fresh, !job.draining.aborted),
    );
    const isPersonal =
      userStatements.length > 0 || passed.findings.some(({ reviewed }) => reviewed);
    const work = { tenant: job.tenant, isPersonal, done };
    inHand.add(work);
    await done.finally(() => inHand.delete(work));
  });

  const briefly = (pending: Promise<unknown>) =>
    within(PATIENCE_MS, pending).then(
      () => {},
      () => {},
    );
  const ended = (works: Iterable<{ done: Promise<unknown> }>) =>
    Promise.allSettled(Array.from(works, ({ done }) => done));

  async function drain() {
    const giveUpAt = Date.now() + PATIENCE_MS;
    while ((await worker.bus.backlog(Passed)).waiting > 0 && Date.now() < giveUpAt)
      await sleep(LOOK_MS);
    await ended(inHand);
  }

  // A command's replica is asked at once about what the command before it left in the queue.
  const started = briefly(drain());
  return {
    stop,
    drained: () => briefly(drain()),
    async settled(tenant) {
      await started;
      const personal = [...inHand].filter((work) => work.tenant === tenant && work.isPersonal);
      if (personal.length > 0) await briefly(ended(personal));
    },
  };
}
