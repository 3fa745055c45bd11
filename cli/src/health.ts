// Whether a process can do its work, for `/readyz` and for `doctor`.
import { checkStreams, type Bus } from "#bus";
import { inTime } from "#runtime";
import type { Store } from "#store";
import type { Readiness } from "#telemetry";

/** Under the second that Kubernetes gives a probe by default. */
const PROBE_MS = 900;
const STEP_MS = 100;
/** The others need no queue, and must stay in a load balancer for reads to go on. */
const WITH_QUEUES = new Set(["gatekeeper", "researcher", "critic", "memory"]);

interface Process {
  readonly bus: Bus;
  readonly store: Store | undefined;
  readonly roles: readonly string[];
  readonly accepting: boolean;
}

/** The wait is in steps, so that a process that was busy through it has not used it up. */
async function answers(probe: Promise<unknown>): Promise<boolean> {
  for (let waitedMs = 0; waitedMs < PROBE_MS; waitedMs += STEP_MS) {
    const hasAnswered = await inTime(STEP_MS, probe).catch(() => undefined);
    if (hasAnswered !== false) return hasAnswered === true;
  }
  return false;
}

export async function readinessOf({ bus, store, roles, accepting }: Process): Promise<Readiness> {
  const [nats, mongodb, queues] = await Promise.all([
    answers(bus.flush()),
    store && answers(store.collection({ name: "probe" }).then((none) => none.get(""))),
    roles.some((role) => WITH_QUEUES.has(role)) ? answers(checkStreams(bus)) : undefined,
  ]);
  const checks = {
    started: roles.length > 0,
    accepting,
    nats,
    ...(mongodb !== undefined && { mongodb }),
    ...(queues !== undefined && { queues }),
  };
  return { ready: Object.values(checks).every(Boolean), roles, checks };
}
