import type { Logger } from "pino";
import { Duty, watchDuty, type Bus, type Tuning, type Worker } from "#bus";
import { pingOf, type Service } from "#contracts";
import { openDecider } from "#decider";
import { openModel } from "#model";
import { stopAll, systemClock, type Stop } from "#runtime";
import type { Store } from "#store";
import { takePart } from "./erasing.ts";
import type { Settings } from "./settings.ts";

/** Longer than the longest model call, which is the longest that a sound job is silent. */
const STALL_MS = 360_000;
/** Under the 30 seconds that orchestrators usually allow. */
const DRAIN_MS = 25_000;

/** A worker's jobs may hold paid calls, and wait in case its link is about to come back. */
const HAND_OVER_MS: Partial<Record<Service, number>> = { researcher: 4_000, critic: 4_000 };

const mindsOf = async (provider: Settings["researcher"], jev: Settings["jev"]) => ({
  model: provider && (await openModel(provider)),
  decider: await openDecider(jev),
});

/** `hurried` says whether the process was told to stop. If it has only finished, calls in flight may end. */
export const tuningOf = ({ slots, ackWaitMs }: Settings, hurried = () => true): Tuning => ({
  slots,
  ackWaitMs,
  stallMs: STALL_MS,
  get drainMs() {
    return hurried() ? DRAIN_MS : STALL_MS;
  },
});

type Starter = (worker: Worker, store: Store, settings: Settings) => Promise<Stop[]>;

/** A role's code is loaded only by a process that runs it. */
const STARTERS: Record<Service, () => Promise<Starter>> = {
  async gatekeeper() {
    const { startGatekeeper } = await import("#services/gatekeeper");
    return (worker, store, { policy }) => startGatekeeper(worker, store, policy);
  },
  async researcher() {
    const { startResearcher } = await import("#services/researcher");
    return async (worker, store, { researcher, jev, research }) =>
      startResearcher(worker, store, { ...(await mindsOf(researcher, jev)), settings: research });
  },
  async critic() {
    const { startCritic } = await import("#services/critic");
    return async (worker, store, { judge, jev, criticism, localModels }) =>
      startCritic(worker, store, {
        ...(await mindsOf(judge, jev)),
        settings: criticism,
        localModels,
      });
  },
  library: async () => (await import("#services/library")).startLibrary,
  memory: async () => (await import("#services/memory")).startMemory,
  answerer: async () => (await import("#services/answerer")).startAnswerer,
};

export const loadRoles = (roles: readonly Service[]) =>
  Promise.all(roles.map((role) => STARTERS[role]()));

/** Those who call on others stop first, so that they can finish the step that they are in. */
export const STOP_ORDER: readonly (readonly Service[])[] = [
  ["researcher", "critic"],
  ["gatekeeper", "library", "memory", "answerer"],
];

export async function startRole(
  role: Service,
  bus: Bus,
  store: Store,
  log: Logger,
  settings: Settings,
  hurried?: () => boolean,
): Promise<Stop> {
  const tuning = tuningOf(settings, hurried);
  const roleLog = log.child({ role });
  let begin = () => {};
  const started = new Promise<void>((resolve) => (begin = resolve));
  const duty = new Duty(HAND_OVER_MS[role]);
  const worker = { bus: bus.as(role, roleLog, duty), log: roleLog, tuning, started };
  const start = await STARTERS[role]();
  const stops = [...(await start(worker, store, settings)), takePart(role, worker, store)];
  const stopPing = worker.bus.serve(pingOf(role), () => ({}));
  await bus.flush();
  begin();
  const watched = { role, bus, contact: store.contact, clock: systemClock, log: roleLog };
  // An answerer stores nothing.
  if (role !== "answerer") stops.push(watchDuty(duty, watched));
  return () => stopAll([stopPing, ...stops]);
}
