// What goes wrong. Each world draws its own rates, and leaves some faults out, since a fault that is
// always there can hide the bugs that need a quiet moment.

/** The highest chance of each, at every step where it could strike. */
const AT_EACH_STEP = {
  crash: 0.0005,
  messageLost: 0.01,
  messageDoubled: 0.02,
  messageDelayed: 0.01,
  jobLost: 0.03,
  jobStuck: 0.01,
  jobDoubled: 0.03,
  writeOutcomeUnknown: 0.01,
  writeUndone: 0.001,
};

/** Faults that come on their own, by weight. */
const NOW_AND_THEN = {
  kill: 4,
  freeze: 4,
  partition: 6,
  clockJump: 6,
  storeClockJump: 0.5,
  storeCrash: 1,
  busLoss: 1,
  providerOutage: 1,
};
const MEAN_GAP_MS = 6_000;

export class Faults {
  counts = {};
  #world;
  #rates = {};

  constructor(world) {
    this.#world = world;
  }

  count(name) {
    this.counts[name] = (this.counts[name] ?? 0) + 1;
    return true;
  }

  strikes(name) {
    return this.#world.random.chance(this.#rates[name]) && this.count(name);
  }

  latency() {
    const { random } = this.#world;
    return this.strikes("messageDelayed")
      ? random.below(random.pick([100, 2_000, 15_000]))
      : random.below(4);
  }

  /** Adapters ask this before and after all that they do, so a process can die between any two steps. */
  crashes(host) {
    if (host.restart && this.strikes("crash")) this.#kill(host);
    return host.dead;
  }

  #kill(host) {
    if (host.dead) return;
    host.dead = true;
    this.#world.scheduler.after(this.#world.random.between(100, 8_000), undefined, host.restart);
  }

  /** Returns the way to stop, which also sets the clocks right. */
  start() {
    const world = this.#world;
    const { random, scheduler, hosts } = world;
    for (const [name, most] of Object.entries(AT_EACH_STEP))
      this.#rates[name] = most * random.pick([0, 0.1, 0.3, 1]);
    const weights = Object.fromEntries(
      Object.entries(NOW_AND_THEN).map(([name, weight]) => [
        name,
        weight * random.pick([0.01, 1, 1]),
      ]),
    );
    const aWhile = () => random.between(200, random.pick([3_000, 30_000, 90_000]));
    function aSkew() {
      const most = random.pick([0, 500, 5_000, 60_000, 600_000]);
      return random.between(-most, most);
    }
    const inject = {
      kill: (host) => this.#kill(host),
      freeze: (host) => (host.frozenUntil = Math.max(host.frozenUntil, scheduler.time + aWhile())),
      partition: (host) =>
        (host.cutUntil[random.pick(["bus", "store"])] = scheduler.time + aWhile()),
      clockJump: (host) => (host.skewMs = aSkew()),
      storeClockJump: () => world.store.setSkew(aSkew()),
      storeCrash: () => world.store.crash(random.between(200, 15_000)),
      busLoss: () => world.bus.loseStore(),
      providerOutage: () => world.provider.breakDown(aWhile()),
    };
    let next;
    const schedule = () => {
      next = scheduler.after(random.below(2 * MEAN_GAP_MS), undefined, () => {
        const name = random.weighted(weights);
        this.count(name);
        inject[name](random.pick([...hosts.values()]));
        schedule();
      });
    };
    schedule();

    return () => {
      next.cancelled = true;
      this.#rates = {};
      for (const host of hosts.values()) host.skewMs = 0;
      world.store.setSkew(0);
    };
  }
}
