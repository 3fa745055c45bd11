// A replica that cannot reach the store would go on taking its share of calls and jobs, and fail them.
import type { Logger } from "pino";
import { StoreDoubted, StoreReached } from "#contracts";
import { repeat, type Clock, type Stop } from "#runtime";
import type { Bus } from "./bus.ts";
import type { Duty } from "./duty.ts";
import { EVERYONE } from "./envelope.ts";

const LOOK_MS = 250;
/** Silence is counted in looks and not in time, so that a process that was only busy has had none. */
const SILENT_LOOKS = 4;

interface Watched {
  readonly role: string;
  readonly bus: Pick<Bus, "emit" | "listen">;
  readonly contact: { readonly answers: number; readonly isStuck: boolean; ask(): Promise<void> };
  readonly clock: Clock;
  readonly log: Logger;
}

/**
 * Takes a replica off duty while the store is silent to it and answers another of its role. If the
 * store is away for all, each keeps its work, since handing it on would only repeat paid calls.
 */
export function watchDuty(duty: Duty, { role, bus, contact, clock, log }: Watched): Stop {
  const peers = { tenant: EVERYONE, runId: role };
  let { answers } = contact;
  let silentLooks = 0;
  let othersReachIt = false;
  let isTrying = false;

  async function look() {
    if (contact.answers !== answers) [answers, silentLooks] = [contact.answers, 0];
    else silentLooks++;
    if (silentLooks < SILENT_LOOKS) {
      othersReachIt = false;
      if (duty.isOn || silentLooks > 0 || contact.isStuck) return;
      log.info("MongoDB answers again, so this replica takes work");
      duty.set(true);
    } else if (duty.isOn && othersReachIt) {
      log.warn({ reason: "MongoDB is unavailable to it alone" }, "this replica takes no work");
      duty.set(false);
    } else if (duty.isOn) bus.emit(StoreDoubted, peers, {});
  }

  async function tryForAnother() {
    if (isTrying || !duty.isOn || silentLooks >= SILENT_LOOKS) return;
    isTrying = true;
    await contact.ask().finally(() => (isTrying = false));
    bus.emit(StoreReached, peers, {});
  }

  const listeners = [
    bus.listen(StoreDoubted, peers, () => void tryForAnother().catch(() => {})),
    bus.listen(StoreReached, peers, () => (othersReachIt = true)),
  ];
  const stopLooking = repeat(LOOK_MS, look, () => {}, clock);
  return () => {
    for (const stop of listeners) stop();
    return stopLooking();
  };
}
