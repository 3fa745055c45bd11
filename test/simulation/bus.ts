// The bus port, in memory: events that reach only those listening, calls that one replica answers,
// and work queues that deliver at least once.
import { NoResponder, Superseded } from "#bus";
import { Dead, LIMITS, subjectOf } from "#contracts";
import {
  CotejoError,
  detailsOf,
  errorIn,
  invalid,
  isOutage,
  messageOf,
  outage,
  parseJson,
} from "#runtime";
import { answerCensus } from "../../packages/bus/src/job-census.ts";

const CALL_TIMEOUT_MS = 5_000;
const DUPLICATE_WINDOW_MS = 120_000;
const MAX_FAILURES = 5;
const MAX_DELIVERIES = 50;
const MAX_PAYLOAD_BYTES = 2 ** 20;

const unavailable = () => outage("The bus is unavailable.");

function listIn(map, key) {
  if (!map.has(key)) map.set(key, []);
  return map.get(key);
}

/** Repeats an action through outages, on a host's own clock. */
export async function persistently(clock, action) {
  for (let waitMs = 100; ; waitMs = Math.min(2 * waitMs, 1_000)) {
    try {
      return await action();
    } catch (error) {
      if (!isOutage(error)) throw error;
      await clock.sleep(waitMs);
    }
  }
}

/** What a replica has in hand fails when it goes off duty, although the work itself goes on. */
function whileOnDuty({ duty }, work) {
  if (!duty.isOn) throw unavailable();
  return new Promise((resolve, reject) => {
    const stop = duty.onChange(() => reject(unavailable()));
    void (async () => work())().then(resolve, reject).finally(stop);
  });
}

export class SimulatedBus {
  /** Told of each event that reaches the server, and of each error that is a bug. */
  onEvent = (_event, _run, _json) => {};
  onBug = (_error) => {};
  #world;
  #ackWaitMs;
  #listeners = new Map();
  #servers = new Map();
  #consumers = new Map();
  /** By queue, the jobs that wait for a free slot. `#jobs` also has those in hand. */
  #waiting = new Map();
  #jobs = new Set();
  #enqueuedAt = new Map();

  constructor(world, ackWaitMs = 10_000) {
    this.#world = world;
    this.#ackWaitMs = ackWaitMs;
  }

  get isIdle() {
    return [...this.#jobs].every(({ stuck }) => stuck);
  }

  /** The server comes back with nothing. */
  loseStore() {
    this.#jobs.clear();
    this.#waiting.clear();
    this.#enqueuedAt.clear();
  }

  #encode(contract, body) {
    const json = JSON.stringify(body);
    this.#world.record(contract.path + json);
    const mayBeLarge = contract.path.startsWith("internal.") && contract.kind !== "event";
    if (
      !mayBeLarge &&
      json.length > LIMITS.messageBytes / 3 &&
      Buffer.byteLength(json) > MAX_PAYLOAD_BYTES
    ) {
      this.onBug(new Error(`${contract.path} is too large for a message.`));
      throw invalid("The message is too large.");
    }
    return json;
  }

  /** One message to a host. It may be lost, doubled or delayed, and so may be overtaken. */
  #carry(to, arrive) {
    const { scheduler, faults } = this.#world;
    if (faults.strikes("messageLost")) return;
    for (let copies = faults.strikes("messageDoubled") ? 2 : 1; copies > 0; copies--)
      scheduler.after(faults.latency(), to, () => to?.isCutFrom("bus") || arrive());
  }

  /** A request and its reply. `send` is given the way to answer. */
  #exchange(host, send) {
    return new Promise((resolve, reject) => {
      if (this.#world.faults.crashes(host)) return;
      const timeout = this.#world.scheduler.after(CALL_TIMEOUT_MS, host, () =>
        reject(unavailable()),
      );
      if (host.isCutFrom("bus")) return;
      send((answer) =>
        this.#carry(host, () => {
          timeout.cancelled = true;
          resolve(answer);
        }),
      );
    });
  }

  #register(registry, path, entry) {
    registry.set(path, [...listIn(registry, path).filter(({ host }) => !host.dead), entry]);
    return () =>
      void registry.set(
        path,
        registry.get(path).filter((one) => one !== entry),
      );
  }

  portFor(host, slots = 64) {
    const { faults, random } = this.#world;
    const port = {
      emit: (event, run, body) => {
        const json = this.#encode(event, body);
        if (host.dead || faults.crashes(host) || host.isCutFrom("bus")) return;
        const { tenant, runId } = run;
        this.onEvent(event, { tenant, runId }, json);
        for (const { host: to, scope, listener } of listIn(this.#listeners, event.path)) {
          const hears =
            scope === "all" || (scope.tenant === tenant && (scope.runId ?? runId) === runId);
          if (hears)
            this.#carry(to, () => listener(event.body.parse(JSON.parse(json)), { tenant, runId }));
        }
      },
      listen: (event, scope, listener) =>
        this.#register(this.#listeners, event.path, { host, scope, listener }),
      flush: () => this.#exchange(host, (reply) => reply()),

      call: async (contract, tenant, body) => {
        const json = this.#encode(contract, body);
        const reply = await this.#exchange(host, (answer) => {
          const server = random.pick(
            listIn(this.#servers, contract.path).filter(
              ({ host: { dead, duty } }) => !dead && duty.isOn,
            ),
          );
          if (!server) return answer(undefined);
          this.#carry(server.host, () => void this.#answer(server, contract, tenant, json, answer));
        });
        if (!reply) throw new NoResponder("unavailable", "No service answers.");
        const parsed = JSON.parse(reply);
        if ("error" in parsed) throw errorIn(parsed);
        return contract.reply.parse(parsed);
      },
      serve: (contract, handler) => {
        const stop = this.#register(this.#servers, contract.path, { host, handler });
        return async () => stop();
      },

      enqueue: async (queue, run, body, key) => {
        const json = this.#encode(queue, body);
        await this.#exchange(host, (acknowledge) =>
          this.#carry(undefined, () => {
            this.#accept(queue, run, json, key);
            acknowledge();
          }),
        );
      },
      consume: async (queue, handler) => {
        const consumer = { host, port, handler, slots, inHand: new Set() };
        const stop = this.#register(this.#consumers, queue.path, consumer);
        const subjects = () => Array.from(consumer.inHand, ({ job }) => job.subject);
        const stopAnswering = answerCensus(port, queue, subjects, random.id());
        // For what waited while it could not be reached.
        const pull = () => {
          this.#dispatch(queue);
          pulling = this.#world.scheduler.after(5_000, host, pull);
        };
        let pulling;
        pull();
        return async () => {
          pulling.cancelled = true;
          stop();
          stopAnswering();
        };
      },
      queuedSubjects: (queues) =>
        this.#exchange(host, (reply) => {
          const jobs = [...this.#jobs].filter(({ queue }) => queues.includes(queue));
          const whereabouts = (queue) => ({
            queue: queue.path,
            askingWorkers: this.#asking(queue).length,
            ackWaitMs: this.#ackWaitMs,
          });
          reply(new Map(jobs.map(({ subject, queue }) => [subject, whereabouts(queue)])));
        }),
    };
    return port;
  }

  async #answer({ host, handler }, contract, tenant, json, answer) {
    let reply;
    try {
      reply = this.#encode(
        contract,
        await whileOnDuty(host, () =>
          handler(parseJson(contract.body, json, "request"), tenant, undefined, json),
        ),
      );
    } catch (error) {
      const known = error instanceof CotejoError;
      if (!known) this.onBug(error);
      const code = known ? error.code : "internal";
      reply = JSON.stringify({ error: { code, message: messageOf(error), ...detailsOf(error) } });
    }
    if (!host.dead && !this.#world.faults.crashes(host) && !host.isCutFrom("bus")) answer(reply);
  }

  #accept(queue, { tenant, runId }, json, key) {
    const { scheduler, faults, random } = this.#world;
    const subject = subjectOf(queue, tenant, runId);
    const id = `${subject}:${key}`;
    if (scheduler.time - this.#enqueuedAt.get(id) < DUPLICATE_WINDOW_MS) return;
    this.#enqueuedAt.set(id, scheduler.time);
    if (faults.strikes("jobLost")) return;
    // The server still lists a stuck job, and never delivers it.
    const stuck = faults.strikes("jobStuck");
    const job = {
      queue,
      subject,
      tenant,
      runId,
      json,
      messageKey: random.id(),
      deliveries: 0,
      stuck,
    };
    this.#jobs.add(job);
    if (!stuck) this.#makeReady(job);
  }

  #makeReady(job) {
    if (!this.#jobs.has(job)) return;
    listIn(this.#waiting, job.queue.path).push(job);
    this.#dispatch(job.queue);
  }

  #isReachable = (host) =>
    !host.dead && !host.isCutFrom("bus") && host.frozenUntil <= this.#world.scheduler.time;

  #asking(queue) {
    return listIn(this.#consumers, queue.path).filter(
      ({ host, inHand, slots }) => inHand.size < slots && host.duty.isOn && this.#isReachable(host),
    );
  }

  #dispatch(queue) {
    const waiting = listIn(this.#waiting, queue.path);
    for (
      let consumer;
      waiting.length > 0 && (consumer = this.#world.random.pick(this.#asking(queue)));
    ) {
      const job = waiting.shift();
      if (this.#jobs.has(job)) this.#deliver(job, consumer);
    }
  }

  #deliver(job, consumer) {
    const { scheduler, faults, random } = this.#world;
    const { host, inHand } = consumer;
    const delivery = { job, count: ++job.deliveries };
    inHand.add(delivery);
    const redeliver = () => job.deliveries === delivery.count && this.#makeReady(job);
    // Heartbeats keep a job with a worker that is alive and can be heard.
    const watch = () => {
      if (inHand.has(delivery) && this.#isReachable(host))
        silence = scheduler.after(this.#ackWaitMs, undefined, watch);
      else redeliver();
    };
    let silence = scheduler.after(this.#ackWaitMs, undefined, watch);
    if (faults.strikes("jobDoubled")) scheduler.after(random.below(2_000), undefined, redeliver);

    scheduler.after(faults.latency(), host, async () => {
      const outcome = await this.#handle(delivery, consumer);
      if (host.dead || faults.crashes(host)) return;
      inHand.delete(delivery);
      if (outcome !== "left" && !host.isCutFrom("bus") && !faults.strikes("messageLost")) {
        silence.cancelled = true;
        if (outcome === "done") this.#jobs.delete(job);
        else scheduler.after(this.#ackWaitMs / 20, undefined, redeliver);
      }
      this.#dispatch(job.queue);
    });
  }

  async #handle({ job, count }, { host, port, handler }) {
    const { queue, subject, tenant, runId, json, messageKey } = job;
    try {
      if (count > MAX_DELIVERIES && queue !== Dead) throw invalid("No worker finished it.");
      const body = parseJson(queue.body, json, "message");
      const attempt = () => host.duty.isOn && handler(body, { tenant, runId, messageKey, json });
      await whileOnDuty(host, () => persistently(host.clock, attempt));
      return "done";
    } catch (error) {
      if (error instanceof Superseded) return "left";
      if (isOutage(error)) return "retry";
      if (!(error instanceof CotejoError)) this.onBug(error);
      if (queue === Dead || (error.code !== "invalid" && count < MAX_FAILURES)) return "retry";
      const base64 = Buffer.from(json.slice(0, 10_000)).toString("base64");
      const letter = { subject, reason: messageOf(error), base64, truncated: json.length > 10_000 };
      return port.enqueue(Dead, job, letter, messageKey).then(
        () => "done",
        () => "left",
      );
    }
  }
}
