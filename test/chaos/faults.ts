import { setTimeout as sleep } from "node:timers/promises";
import { chance, shuffled } from "./chance.ts";
import { until } from "./child.ts";

const SIGNALS = ["SIGKILL", "SIGSTOP"];
const BRIEF_MS = { least: 200, spread: 1_300 };

/** A cluster is hit at each of its leaders, and anything else at one of its replicas. */
const targetsIn = (group, cluster, ...keys) =>
  cluster && group.leaders
    ? group.leaders.map((leader) => ({ group, ...leader }))
    : [
        {
          group,
          name: group.kind,
          find: () => group.members[Math.floor(chance(...keys, group.kind) * group.members.length)],
        },
      ];

/** Each pass sends each target each signal, in an order that the seed decides. */
export function scheduleOf({ nats, mongo, services }, { seed, passes, cluster, ackWaitMs }) {
  const groups = [nats, mongo, ...services];
  const pass = (number) => {
    const faults = SIGNALS.flatMap((signal) =>
      groups
        .flatMap((group) => targetsIn(group, cluster, seed, number, signal))
        .map((target) => {
          const briefMs =
            BRIEF_MS.least + BRIEF_MS.spread * chance(seed, number, signal, target.name);
          // In every third pass, a pause outlasts the wait after which another takes the job over.
          // On a cluster only leaders pause so long, which is enough for them to be deposed.
          const long =
            signal === "SIGSTOP" && number % 3 === 0 && (!cluster || "leaders" in target.group);
          return {
            ...target,
            signal,
            forMs: Math.round(long ? 1.2 * ackWaitMs + briefMs : briefMs),
          };
        }),
    );
    return shuffled(faults, seed, "order", number);
  };
  const rollingRestart = groups.flatMap((group) =>
    group.members.map((member) => ({
      group,
      name: "rolling restart",
      find: () => member,
      signal: "SIGTERM",
      forMs: 0,
    })),
  );
  return [
    ...Array.from({ length: passes }, (_, number) => pass(number)).flat(),
    ...(cluster ? rollingRestart : []),
  ];
}

/** Inflicts faults and repairs them. Faults overlap, but never two in one role or one cluster. */
export class Faults {
  /** Each with the time from the signal until the process was back. */
  log = [];
  #repairs = new Map();
  #note;

  constructor(note) {
    this.#note = note;
  }

  /** Resolves once the signal is sent. The repair follows by itself. */
  async inflict({ group, name, find, signal, forMs, downUntil }) {
    await this.repaired(group);
    const member = await until(name, find);
    const fault = { kind: group.kind, signal, from: Date.now(), to: Infinity };
    this.log.push(fault);
    this.#note(
      [signal, member.name, name !== group.kind && `(${name})`, forMs && `for ${forMs} ms`]
        .filter(Boolean)
        .join(" "),
    );
    const repair = (async () => {
      if (signal === "SIGSTOP") member.signal(signal);
      else await member.stop(signal);
      await (downUntil ?? sleep(forMs));
      if (signal === "SIGSTOP") member.signal("SIGCONT");
      else await member.start();
      fault.to = Date.now();
    })();
    // Whoever waits for it next hears of a failure.
    repair.catch(() => {});
    this.#repairs.set(group, repair);
    return fault;
  }

  async killUntilRevived(target) {
    let revive;
    const downUntil = new Promise((resolve) => (revive = resolve));
    const { from } = await this.inflict({ ...target, signal: "SIGKILL", downUntil });
    return { from, revive };
  }

  isUnderRepair({ group }) {
    return this.log.some(({ kind, to }) => kind === group.kind && to === Infinity);
  }

  /** Resolves once a group is whole again, or with none given, all of them. */
  async repaired(group) {
    await (group ? this.#repairs.get(group) : Promise.all(this.#repairs.values()));
  }
}
