import type { LeaseRequest } from "#contracts";
import type { Clock, Random } from "#runtime";
import { keyOf, Versioned } from "#store";
import {
  CLOSED,
  clearance,
  record,
  takeProbe,
  type Blockage,
  type Breaker,
  type CallOutcome,
} from "../breakers/breaker.ts";
import { INSTALLATION } from "../money/ledger.ts";
import type { BreakerPolicy } from "../policy/policy.ts";
import type { GatekeeperStore } from "./port.ts";
import { RecentReads } from "./recent-reads.ts";

/** A waiting run asks again this often, so that it notices a cancellation or its deadline. */
const MAX_WAIT_MS = 1_000;

/**
 * The keys of a call's breakers: its provider's and its model's, or its tool's. Each comes twice,
 * for the tenant alone and for everyone.
 */
export function circuitsOf(tenant: string, call: LeaseRequest["call"]): string[] {
  const names =
    call.kind === "tool"
      ? [`tool ${call.tool}`]
      : [`provider ${call.provider}`, `model ${call.model} at ${call.provider}`];
  return names.flatMap((name) => [keyOf(INSTALLATION, name), keyOf(tenant, name)]);
}

export const nameOf = (circuit: string) => circuit.slice(circuit.indexOf(":") + 1);

interface Circuit {
  readonly circuit: string;
  readonly breaker: Breaker;
}

const areSound = (read: readonly Circuit[], now: number) =>
  read.every(({ breaker }) => breaker.failures === 0 && clearance(breaker, now).is === "clear");

/** The breakers that all gatekeepers share. Their rules are in ../breakers/breaker.ts. */
export class SharedBreakers {
  readonly #breakers: Versioned<Breaker>;
  readonly #policy: BreakerPolicy;
  readonly #recent: RecentReads<Circuit[]>;

  constructor(
    { rows }: GatekeeperStore["breakers"],
    policy: BreakerPolicy,
    ports: { clock: Clock; random: Random },
  ) {
    this.#breakers = new Versioned(rows, ports);
    this.#policy = policy;
    this.#recent = new RecentReads(ports.clock);
  }

  /** What stands in a call's way, and which breakers it would be the probe of. */
  async check(circuits: string[], now: number): Promise<{ blockage?: Blockage; probes: string[] }> {
    const unsound = await this.#readUnlessSound(circuits, now);
    if (!unsound) return { probes: [] };
    const clearances = unsound.map(({ circuit, breaker }) => ({
      circuit,
      ...clearance(breaker, now),
    }));
    const probes = clearances.filter(({ is }) => is === "probe").map(({ circuit }) => circuit);
    const shut = clearances.find((one) => "waitMs" in one);
    if (!shut) return { probes };
    const open = shut.is === "open";
    const reason = open
      ? `The circuit breaker for ${nameOf(shut.circuit)} is open.`
      : `The provider asked for a pause on ${nameOf(shut.circuit)}.`;
    const replaceable = open && nameOf(shut.circuit).startsWith("model ");
    return {
      probes,
      blockage: { waitMs: Math.min(shut.waitMs, MAX_WAIT_MS), reason, replaceable },
    };
  }

  /** False if another call got there first. */
  async probe(circuits: string[], probe: Breaker["probe"], now: number): Promise<boolean> {
    const taken = circuits.map((circuit) =>
      this.#breakers.update(circuit, (breaker = CLOSED) => takeProbe(breaker, probe, now)),
    );
    return (await Promise.all(taken)).every(Boolean);
  }

  async extendProbe(circuits: string[], probe: NonNullable<Breaker["probe"]>): Promise<void> {
    const extended = circuits.map((circuit) =>
      this.#breakers.update(circuit, (breaker) => [
        breaker?.probe?.id === probe.id ? { ...breaker, probe } : breaker,
        undefined,
      ]),
    );
    await Promise.all(extended);
  }

  async record(circuits: readonly string[], outcome: CallOutcome, now: number): Promise<void> {
    const isNews = outcome.outage !== undefined || outcome.retryAfterMs !== undefined;
    // Nearly every call succeeds through closed breakers, and that needs no write.
    const read = await (isNews ? this.#read(circuits) : this.#readUnlessSound(circuits, now));
    if (!read) return;
    const recording = read.flatMap(({ circuit, breaker: stored }) => {
      // An error reply is about the model, and no reply at all is about the provider.
      const name = nameOf(circuit);
      const about =
        name.startsWith("tool ") ||
        name.startsWith("provider ") === (outcome.outage === "unreachable");
      const shared = circuit === keyOf(INSTALLATION, name);
      const own = {
        ...outcome,
        shared,
        ...(!about && { outage: undefined, retryAfterMs: undefined }),
      };
      const change = (breaker: Breaker) => record(breaker, own, this.#policy, now);
      if (change(stored) === stored) return [];
      return this.#breakers
        .update(circuit, (breaker = CLOSED) => [change(breaker), undefined])
        .finally(() => this.#recent.clear());
    });
    await Promise.all(recording);
  }

  /** Breakers that were sound a moment ago are taken to be so still. Any others are read again. */
  async #readUnlessSound(circuits: readonly string[], now: number) {
    const recent = await this.#recent.get(circuits.join("\n"), () => this.#read(circuits));
    return areSound(recent, now) ? undefined : this.#read(circuits);
  }

  #read(circuits: readonly string[]): Promise<Circuit[]> {
    const reads = circuits.map(async (circuit) => ({
      circuit,
      breaker: (await this.#breakers.read(circuit)) ?? CLOSED,
    }));
    return Promise.all(reads);
  }
}
