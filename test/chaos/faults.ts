import { setTimeout as sleep } from "node:timers/promises";
import { chance, shuffled } from "./chance.ts";
import { until } from "./child.ts";

const SIGNALS = ["SIGKILL", "SIGSTOP"];
const BRIEF_MS = { least: 200, spread: 1_300 };

const signalled = (signal) => ({
  begin: (member) => member.stop(signal),
  end: (member) => member.start(),
});
const silentTo = (server) => ({
  begin: ({ links }) => links[server].cut(),
  end: ({ links }) => links[server].mend(),
});

const HARMS = {
  SIGKILL: signalled("SIGKILL"),
  SIGTERM: signalled("SIGTERM"),
  SIGSTOP: {
    begin: (member) => member.signal("SIGSTOP"),
    end: (member) => member.signal("SIGCONT"),
  },
  "silent link to MongoDB": silentTo("mongodb"),
  "silent link to NATS": silentTo("nats"),
  "clock jump": { begin: (member) => member.signal("SIGUSR2") },
  "store deleted": { begin: (member) => member.loseStore() },
  "restart with no store": {
    begin: (member) => member.stop("SIGKILL").then(member.loseStore),
    end: (member) => member.start(),
  },
};
const LINKS = ["silent link to MongoDB", "silent link to NATS"];
const LOSSES = ["store deleted", "restart with no store"];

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

/** Passes take turns at the two links of each role, and at the two ways to lose NATS's store. */
function beyondSignals({ nats, services }, { seed, ackWaitMs, linked }, number) {
  const on = (group, harm, forMs) => ({
    ...targetsIn(group, false, seed, number, harm)[0],
    harm,
    forMs,
  });
  const jump = on(services[number % services.length], "clock jump", 0);
  if (!linked) return [jump];
  return [
    jump,
    on(nats, LOSSES[number % 2], BRIEF_MS.least),
    ...services.map((group, place) => on(group, LINKS[(number + place) % 2], 1.2 * ackWaitMs)),
  ];
}

/** Each pass sends each target each signal, and adds the other faults, in an order that the seed decides. */
export function scheduleOf(deployment, options) {
  const { nats, mongo, services } = deployment;
  const { seed, passes, cluster, ackWaitMs } = options;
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
            harm: signal,
            forMs: Math.round(long ? 1.2 * ackWaitMs + briefMs : briefMs),
          };
        }),
    );
    return shuffled(
      [...faults, ...beyondSignals(deployment, options, number)],
      seed,
      "order",
      number,
    );
  };
  const rollingRestart = groups.flatMap((group) =>
    group.members.map((member) => ({
      group,
      name: "rolling restart",
      find: () => member,
      harm: "SIGTERM",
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
  /** Each with the time from its start until its repair. */
  log = [];
  #repairs = new Map();
  #note;

  constructor(note) {
    this.#note = note;
  }

  /** Resolves once the fault has begun. The repair follows by itself. */
  async inflict({ group, name, find, harm, forMs, downUntil }) {
    await this.repaired(group);
    const member = await until(name, find);
    const fault = { kind: group.kind, member: member.name, harm, from: Date.now(), to: Infinity };
    this.log.push(fault);
    this.#note(
      [`${harm}:`, member.name, name !== group.kind && `(${name})`, forMs && `for ${forMs} ms`]
        .filter(Boolean)
        .join(" "),
    );
    const repair = (async () => {
      await HARMS[harm].begin(member);
      await (downUntil ?? sleep(forMs));
      await HARMS[harm].end?.(member);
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
    const { from } = await this.inflict({ ...target, harm: "SIGKILL", downUntil });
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
