// Virtual time and seeded chance. Nothing happens in a simulation but the tasks queued here.
import { Duty } from "#bus";

/** The `Random` port, and the draws that scripts and faults need. It is the sfc32 generator. */
export function seededRandom(seed) {
  let [a, b, c, d, ids] = [0x9e3779b9, Math.floor(seed / 2 ** 32), seed >>> 0, 1, 0];
  function fraction() {
    const next = (a + b + d) | 0;
    [a, b, c, d] = [
      b ^ (b >>> 9),
      (c + (c << 3)) | 0,
      (((c << 21) | (c >>> 11)) + next) | 0,
      d + 1,
    ];
    return (next >>> 0) / 2 ** 32;
  }
  for (let n = 0; n < 15; n++) fraction();
  const below = (limit) => Math.floor(fraction() * limit);
  return {
    id: () => `id${++ids}`,
    below,
    between: (least, most) => least + below(most - least + 1),
    chance: (probability) => probability > 0 && fraction() < probability,
    pick: (items) => items[below(items.length)],
    /** One of the names in `{name: weight}`. */
    weighted(weights) {
      let left = fraction() * Object.values(weights).reduce((sum, weight) => sum + weight, 0);
      return Object.keys(weights).find((name) => (left -= weights[name]) < 0);
    },
  };
}

/** From inside a promise's callback, this resolves only after every other one that is due. */
const promisesSettled = () => new Promise((resolve) => process.nextTick(resolve));
const isEarlier = (a, b) => a.at < b.at || (a.at === b.at && a.order < b.order);

export class Scheduler {
  /** True milliseconds since the start. */
  time = 0;
  #heap = [];
  #order = 0;

  constructor(startDate) {
    this.startDate = startDate;
  }

  /** A task of a dead host never runs, and one of a frozen host waits. Set `cancelled` to drop it. */
  after(ms, host, run) {
    const task = { at: this.time + ms, order: this.#order++, host, run, cancelled: false };
    const heap = this.#heap;
    let index = heap.length;
    for (let up; index > 0 && isEarlier(task, heap[(up = (index - 1) >> 1)]); index = up)
      heap[index] = heap[up];
    heap[index] = task;
    return task;
  }

  #takeNext() {
    const heap = this.#heap;
    const [next, last] = [heap[0], heap.pop()];
    if (heap.length === 0) return next;
    let index = 0;
    for (let down; (down = 2 * index + 1) < heap.length; index = down) {
      if (down + 1 < heap.length && isEarlier(heap[down + 1], heap[down])) down++;
      if (!isEarlier(heap[down], last)) break;
      heap[index] = heap[down];
    }
    heap[index] = last;
    return next;
  }

  /** Runs tasks, one at a time, until `work` has its answer. */
  async run(work) {
    let over = false;
    const answer = work().finally(() => (over = true));
    answer.catch(() => {});
    await Promise.resolve();
    for (await promisesSettled(); !over;) {
      const task = this.#takeNext();
      if (!task) throw new Error("The simulation waits for something that will never happen.");
      const { at, host } = task;
      this.time = at;
      if (task.cancelled || host?.dead) continue;
      if (host?.frozenUntil > at) {
        this.after(host.frozenUntil - at, host, () => task.cancelled || task.run());
        continue;
      }
      task.run();
      await promisesSettled();
    }
    return answer;
  }

  /** One life of one process, with its `Clock` port. A process that restarts is a new host. */
  host(name) {
    const host = { name, dead: false, frozenUntil: 0, skewMs: 0, cutUntil: { bus: 0, store: 0 } };
    host.duty = new Duty();
    host.isCutFrom = (server) => host.cutUntil[server] > this.time;
    host.clock = {
      now: () => this.startDate + this.time + host.skewMs,
      elapsed: () => this.time,
      soon: (task) => void this.after(0, host, task),
      sleep: (ms, signal) =>
        new Promise((resolve, reject) => {
          if (signal?.aborted) return reject(signal.reason);
          const task = this.after(ms, host, () => {
            signal?.removeEventListener("abort", abort);
            resolve();
          });
          function abort() {
            task.cancelled = true;
            reject(signal.reason);
          }
          signal?.addEventListener("abort", abort, { once: true });
        }),
    };
    return host;
  }
}
