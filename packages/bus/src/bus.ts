import type { JetStreamManager } from "@nats-io/jetstream";
import { errors, type Msg, type NatsConnection } from "@nats-io/transport-node";
import type { Logger } from "pino";
import type { z } from "zod";
import {
  ErrorReply,
  patternOf,
  subjectOf,
  tokensOf,
  type Access,
  type BodyOf,
  type CallContract,
  type EventContract,
  type QueueContract,
  type ReplyOf,
  type RunAddress,
} from "#contracts";
import { errorIn, messageOf, newId, outage, parseJson, within, type Stop } from "#runtime";
import { connectNats, type NatsAccess } from "./connect.ts";
import { Duty } from "./duty.ts";
import { callHeaders, envelope } from "./envelope.ts";
import { busFailure, isDenial, NoResponder, rejectAsBusFailure } from "./failures.ts";
import { gatherWrites } from "./gather-writes.ts";
import { ErasureLocks } from "./erasure-locks.ts";
import { pack, unpack } from "./large-bodies.ts";
import { closeFlushed, QueuesLink } from "./queues-link.ts";
import { hasPermissions, inboxOf, isTenantCall } from "./replies.ts";
import { serveCalls, type CallHandler } from "./serving.ts";
import { backlogOf, ensureStreams, liveSubjects, type Whereabouts } from "./streams.ts";

const CALL_TIMEOUT_MS = 5_000;

export interface BusOptions extends NatsAccess {
  /** It only calls and listens, as a tenant's credentials allow, and serves nothing. */
  readonly asClient?: boolean | undefined;
  /** For streams that do not exist yet. The default is three on a cluster, and else one. */
  readonly streamReplicas?: number | undefined;
}

/** Any event of a run, as it came. */
export interface HeardEvent {
  readonly type: string;
  readonly json: string;
}

/** What the roles in one process share. */
interface Link {
  readonly nats: NatsConnection;
  readonly asClient: boolean;
  readonly permissionsOn: boolean;
  readonly streamReplicas: number | undefined;
  readonly erasures: ErasureLocks;
  readonly queues: QueuesLink;
}

interface Scope {
  readonly tenant: string;
  readonly runId?: string | undefined;
}

const ANY_EVENT = { path: "event.{id}.*" };

/** Typed messages over one NATS connection. Every body is parsed as it arrives. */
export class Bus {
  /** Whose work it is, in traces. */
  readonly role: string;
  /** While it is off, this role's calls and jobs go to other replicas. */
  readonly duty: Duty;
  readonly #link: Link;
  readonly #nats: NatsConnection;
  readonly #log: Logger;

  private constructor(link: Link, log: Logger, role: string, duty = new Duty()) {
    this.role = role;
    this.duty = duty;
    this.#link = link;
    this.#nats = link.nats;
    this.#log = log;
  }

  static async connect(url: string, log: Logger, options: BusOptions = {}): Promise<Bus> {
    const { asClient = false, streamReplicas, ...access } = options;
    async function connect(name: string) {
      const connection = await connectNats(url, name, access);
      gatherWrites(connection);
      return connection;
    }
    const nats = await connect("cotejo");
    try {
      const permissionsOn = !asClient && (await hasPermissions(nats));
      const queues = new QueuesLink(
        () => connect("cotejo queues"),
        (manager) => ensureStreams(manager, permissionsOn, streamReplicas),
      );
      return new Bus(
        { nats, asClient, permissionsOn, streamReplicas, queues, erasures: new ErasureLocks() },
        log,
        "client",
      );
    } catch (error) {
      await nats.close();
      throw busFailure(error);
    }
  }

  /** The same connection, for one of the roles that use it. */
  as(role: string, log: Logger, duty?: Duty): Bus {
    return new Bus(this.#link, log, role, duty);
  }

  get erasures(): ErasureLocks {
    return this.#link.erasures;
  }

  get streamReplicas(): number | undefined {
    return this.#link.streamReplicas;
  }

  get serverVersion(): string {
    return this.#nats.info?.version ?? "unknown";
  }

  /** Whether the server holds tenants to their own subjects. A client does not find out. */
  get permissionsOn(): boolean {
    return this.#link.permissionsOn;
  }

  /** For good, as after the server has withdrawn its credentials. An outage does not close it. */
  get closed(): boolean {
    return this.#nats.isClosed();
  }

  hasReconnectedWithin(ms: number): boolean {
    return performance.now() - this.#link.queues.reconnectedAt < ms;
  }

  /** Events with the same `key` are the same event, and carry the same `ce-id`. */
  emit<C extends EventContract>(event: C, run: RunAddress, body: BodyOf<C>, key = newId()): void {
    const subject = subjectOf(event, run.tenant, run.runId);
    this.#nats.publish(subject, JSON.stringify(body), { headers: envelope(event, run, key) });
  }

  /** Listens to one run, to a tenant's runs, or to those of all tenants. Returns the way to stop. */
  listen<C extends EventContract>(
    event: C,
    scope: Scope | "all",
    listener: (body: BodyOf<C>, run: RunAddress) => void,
  ): () => void {
    return this.#hear(event, scope, (message, run) =>
      listener(parseJson(event.body, message.string(), "event") as BodyOf<C>, run),
    );
  }

  /** Listens to every kind of event of a tenant's runs, in the order they were sent. */
  follow(tenant: string, listener: (event: HeardEvent) => void): () => void {
    return this.#hear(ANY_EVENT, { tenant }, (message) =>
      listener({
        type: message.subject.slice(message.subject.lastIndexOf(".") + 1),
        json: message.string(),
      }),
    );
  }

  #hear(
    event: { path: string },
    scope: Scope | "all",
    listener: (message: Msg, run: RunAddress) => void,
  ): () => void {
    const subject = scope === "all" ? patternOf(event) : subjectIn(event, scope);
    const subscription = this.#nats.subscribe(subject, {
      callback: (failure, message) => {
        try {
          if (failure) throw failure;
          const { tenant, runId = "" } = tokensOf(event, message.subject);
          listener(message, { tenant, runId });
        } catch (error) {
          this.#log.warn({ subject, reason: messageOf(error) }, "dropped an event");
        }
      },
    });
    return () => subscription.unsubscribe();
  }

  /** Resolves once JetStream has the job. It drops a repeat of `key` for two minutes. */
  async enqueue<C extends QueueContract>(queue: C, run: RunAddress, body: BodyOf<C>, key: string) {
    const subject = subjectOf(queue, run.tenant, run.runId);
    const msgID = `${subject}:${key}${this.erasures.eraOf(run.tenant)}`;
    const options = { msgID, headers: envelope(queue, run, key) };
    const manager = await this.manager();
    await manager
      .jetstream()
      .publish(subject, await this.#pack(queue, run.tenant, body), options)
      .catch(rejectAsBusFailure);
  }

  /** One attempt. An error reply is thrown with its code. */
  async call<C extends CallContract>(
    contract: C,
    tenant: string,
    body: z.input<C["body"]>,
    timeout = CALL_TIMEOUT_MS,
    access?: Access,
  ): Promise<ReplyOf<C>> {
    const subject = subjectOf(contract, tenant);
    const headers = callHeaders(access);
    // A tenant can read all of its inbox, so replies to services and operators stay out of it.
    const inbox = this.#link.asClient &&
      isTenantCall(contract) && { noMux: true, reply: `${inboxOf(tenant)}.${newId()}` };
    const message = await this.#nats
      .request(subject, JSON.stringify(body), { timeout, ...(headers && { headers }), ...inbox })
      .catch((error: unknown) => {
        if (!(error instanceof errors.RequestError && error.isNoResponders())) {
          const what = isDenial(error) ? `${contract.path} for tenant ${tenant}` : contract.path;
          throw busFailure(error, what);
        }
        throw new NoResponder("unavailable", `No Cotejo service answers ${contract.path}.`);
      });
    const json = await this.unpack(contract, tenant, message.string());
    if (json === undefined) throw outage(`NATS lost a part of the reply to ${contract.path}.`);
    const reply = JSON.parse(json) as object;
    if (!("error" in reply)) return contract.reply.parse(reply) as ReplyOf<C>;
    throw errorIn(ErrorReply.parse(reply));
  }

  /** The replies that come within `ms`, to a call that is served `byAll`. */
  async callAll<C extends CallContract>(contract: C, tenant: string, ms: number) {
    const replies: ReplyOf<C>[] = [];
    const options = { strategy: "timer", maxWait: ms } as const;
    for await (const reply of await this.#nats.requestMany(
      subjectOf(contract, tenant),
      "{}",
      options,
    ))
      replies.push(parseJson(contract.reply, reply.string(), "reply") as ReplyOf<C>);
    return replies;
  }

  /** Answers a call for every tenant. Unless it is `byAll`, replicas share the load. */
  serve<C extends CallContract>(
    contract: C,
    handler: CallHandler<C>,
    { byAll = false } = {},
  ): Stop {
    const encode = (tenant: string, reply: unknown) => this.#pack(contract, tenant, reply);
    const { role, duty } = this;
    const server = { ...this.#link, log: this.#log, role, duty, byAll, encode };
    return serveCalls(server, contract, handler);
  }

  #pack(contract: { path: string }, tenant: string, body: unknown): Promise<string> {
    return pack(this, contract, tenant, body).catch(rejectAsBusFailure);
  }

  /** The JSON of a message, whose body may have come by reference. None if a part is lost. */
  unpack(contract: { path: string }, tenant: string, text: string): Promise<string | undefined> {
    return unpack(this, contract, tenant, text).catch(rejectAsBusFailure);
  }

  /** How many of a queue's jobs wait for a worker, and how many are with one. */
  async backlog(queue: QueueContract): Promise<{ waiting: number; active: number }> {
    const manager = await this.manager();
    return backlogOf(manager, queue).catch(rejectAsBusFailure);
  }

  /** The subjects of the jobs in some queues, whether waiting or being worked on. */
  async queuedSubjects(queues: readonly QueueContract[]): Promise<Map<string, Whereabouts>> {
    const manager = await this.manager();
    return liveSubjects(manager, queues).catch(rejectAsBusFailure);
  }

  /** Resolves once the server has everything that was published before. */
  async flush(): Promise<void> {
    await within(CALL_TIMEOUT_MS, this.#nats.flush()).catch(rejectAsBusFailure);
  }

  /** JetStream, with Cotejo's streams in place. A plain client never needs it. */
  manager({ recheck = false } = {}): Promise<JetStreamManager> {
    return this.#link.queues
      .manager(recheck)
      .catch((error: unknown) => Promise.reject(busFailure(error, "JetStream")));
  }

  /** Sends an empty message to a stream that may be one that acknowledges none. */
  async sendToStream(subject: string): Promise<void> {
    (await this.#link.queues.connection()).publish(subject);
  }

  async close(): Promise<void> {
    await Promise.all([closeFlushed(this.#nats), this.#link.queues.close()]);
  }
}

function subjectIn({ path }: { path: string }, { tenant, runId }: Scope): string {
  return subjectOf({ path: runId === undefined ? path.replace("{id}", "*") : path }, tenant, runId);
}
