import { removeMessages, type Bus } from "#bus";
import { ErasureOrdered, ErasureReported, Role, type Erasure, type ErasureStep } from "#contracts";
import { newId, sleep } from "#runtime";

/** Longer than reading a file, which is the longest work that cannot be aborted. */
export const STEP_MS = 70_000;
/** Nobody knows how many replicas there are, so all get this long to make themselves known. */
const ROLL_CALL_MS = 500;
/** How long a role may be silent before it is taken not to be running. */
const SILENCE_MS = 3_000;
const LOOK_MS = 10;

/**
 * Every replica first stops working for the tenant, so that nothing is written after the erasure.
 * Each then erases its role's collections and its own caches.
 */
export async function eraseTenant(bus: Bus, tenant: string): Promise<Erasure> {
  const address = { tenant, runId: newId() };
  const removed: Record<string, number> = {};
  const failed = new Set<string>();
  const replicas = new Map<string, { role: string; steps: number }>();
  let steps = 0;

  const stopListening = bus.listen(ErasureReported, address, (report) => {
    const replica = replicas.get(report.replica) ?? { role: report.role, steps: steps - 1 };
    replicas.set(report.replica, replica);
    if (report.state !== "begun") replica.steps++;
    if (report.state === "failed") failed.add(report.role);
    for (const [name, count] of Object.entries(report.removed)) {
      removed[name] = (removed[name] ?? 0) + count;
    }
  });
  const absent = () => {
    const present = new Set(Array.from(replicas.values(), ({ role }) => role));
    return Role.options.filter((role) => !present.has(role));
  };
  const behind = () =>
    [...replicas.values()].filter((one) => one.steps < steps && !failed.has(one.role));

  async function order(step: ErasureStep, isRollCall = false) {
    const orderedAt = Date.now();
    const isWithin = (ms: number) => Date.now() - orderedAt < ms;
    steps++;
    bus.emit(ErasureOrdered, address, { step });
    await bus.flush();
    while (
      (isRollCall && isWithin(absent().length > 0 ? SILENCE_MS : ROLL_CALL_MS)) ||
      (behind().length > 0 && isWithin(STEP_MS))
    ) {
      await sleep(LOOK_MS);
    }
    for (const { role } of behind()) failed.add(role);
  }

  let [messages, unanswered] = [0, new Array<string>()];
  try {
    await order("hold", true);
    unanswered = absent();
    // The second pass takes what a sweeper, or an embedding under way, wrote during the first.
    for (let pass = 0; pass < 2; pass++) {
      messages += await removeMessages(bus, tenant);
      await order("erase");
    }
  } finally {
    await order("release").finally(stopListening);
  }
  unanswered = [...new Set([...unanswered, ...failed])].sort();
  return { tenant, complete: unanswered.length === 0, removed, messages, unanswered };
}
