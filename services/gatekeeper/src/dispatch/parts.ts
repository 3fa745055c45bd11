import type { Logger } from "pino";
import type { BusPort } from "#bus";
import type { Clock, Random } from "#runtime";
import type { Policy } from "../policy/policy.ts";
import type { Budgets } from "../store/budgets.ts";
import type { GatekeeperStore } from "../store/port.ts";
import type { SharedBreakers } from "../store/shared-breakers.ts";
import type { SharedLedgers } from "../store/shared-ledgers.ts";

/** Everything outside a gatekeeper. It reaches the world through nothing else. */
export interface Ports {
  readonly bus: BusPort;
  readonly store: GatekeeperStore;
  readonly clock: Clock;
  readonly random: Random;
  readonly log: Logger;
}

/** The parts of one replica that its runs are handled with. */
export interface Parts extends Ports {
  readonly policy: Policy;
  readonly ledgers: SharedLedgers;
  readonly breakers: SharedBreakers;
  readonly budgets: Budgets;
}
