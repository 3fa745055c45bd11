import type { Worker } from "#bus";
import {
  CachesDropped,
  EraseTenant,
  ERASURE_TIMEOUT_MS,
  ErasureOrdered,
  ErasureReported,
  type BodyOf,
  type ErasureStep,
  type RunAddress,
} from "#contracts";
import { invalid, messageOf, newId, within, type Stop } from "#runtime";
import type { Store } from "#store";
import { eraseTenant, STEP_MS } from "./erasure/conduct.ts";

type Report = Pick<BodyOf<typeof ErasureReported>, "state" | "removed">;

/** A replica's part in erasing any tenant. It needs none of the role's work to be started. */
export function takePart(
  role: string,
  { bus, log }: Pick<Worker, "bus" | "log">,
  store: Store,
): Stop {
  const replica = newId();
  /** For each erasure, what ends its hold if whoever conducts it dies. */
  const lapses = new Map<string, NodeJS.Timeout>();
  const turns = new Map<string, Promise<void>>();

  async function take(step: ErasureStep, { tenant, runId: id }: RunAddress) {
    const release = () => {
      clearTimeout(lapses.get(id));
      lapses.delete(id);
      bus.erasures.release(tenant, id);
    };
    if (step === "release") {
      release();
      return {};
    }
    clearTimeout(lapses.get(id));
    lapses.set(id, setTimeout(release, ERASURE_TIMEOUT_MS).unref());
    // Each step holds, for the sake of a replica that started after the first.
    await within(STEP_MS, bus.erasures.lock(tenant));
    return step === "erase" ? store.erase(tenant, role) : {};
  }

  const stopListening = bus.listen(ErasureOrdered, "all", ({ step }, erasure) => {
    const { tenant } = erasure;
    const report = (what: Report) =>
      bus.closed || bus.emit(ErasureReported, erasure, { step, role, replica, ...what });
    report({ state: "begun", removed: {} });
    const turn = (turns.get(tenant) ?? Promise.resolve())
      .then(() => take(step, erasure))
      .then(
        (removed) => void report({ state: "done", removed }),
        (error: unknown) => {
          log.error({ tenant, step, reason: messageOf(error) }, "a step of an erasure failed");
          report({ state: "failed", removed: {} });
        },
      )
      .finally(() => turns.get(tenant) === turn && turns.delete(tenant));
    turns.set(tenant, turn);
  });

  const stopDropping = bus.listen(CachesDropped, "all", (_, { tenant }) =>
    store.dropCaches(tenant),
  );

  const stopServing = bus.serve(EraseTenant, async ({ confirm }, tenant) => {
    if (confirm !== tenant) throw invalid(`To erase tenant ${tenant}, confirm with its name.`);
    const erasure = await eraseTenant(bus, tenant);
    log.info({ tenant, unanswered: erasure.unanswered }, "erased a tenant");
    return erasure;
  });

  return async () => {
    await stopServing();
    stopListening();
    stopDropping();
    await Promise.all(turns.values());
  };
}
