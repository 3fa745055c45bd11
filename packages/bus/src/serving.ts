import type { Msg, NatsConnection } from "@nats-io/transport-node";
import type { Logger } from "pino";
import {
  Access,
  ACCESS_HEADER,
  honoursLimits,
  limitsOf,
  Name,
  patternOf,
  tokensOf,
  type BodyOf,
  type CallContract,
  type ReplyOf,
} from "#contracts";
import {
  CotejoError,
  detailsOf,
  invalid,
  messageOf,
  outage,
  parseInput,
  parseJson,
  within,
  type Stop,
} from "#runtime";
import { counter, histogram, traced } from "#telemetry";
import type { Duty } from "./duty.ts";
import { headerOf } from "./envelope.ts";
import type { ErasureLocks } from "./erasure-locks.ts";
import { mayReply } from "./replies.ts";

const countCall = counter("cotejo_calls_total", "Calls on the bus, by how they were answered.", [
  "call",
  "outcome",
]);
const timeCall = histogram("cotejo_call_seconds", "Time taken to answer a call.", ["call"]);

export type CallHandler<C extends CallContract> = (
  body: BodyOf<C>,
  tenant: string,
  access: Access | undefined,
  /** As it came, with any fields that the contract does not know. */
  json: string,
) => Promise<ReplyOf<C>> | ReplyOf<C>;

interface Server {
  readonly nats: NatsConnection;
  readonly log: Logger;
  readonly role: string;
  readonly erasures: ErasureLocks;
  readonly permissionsOn: boolean;
  readonly duty: Duty;
  /** Whether every replica answers, and not just one. */
  readonly byAll: boolean;
  readonly encode: (tenant: string, reply: unknown) => Promise<string>;
}

/** Commands send these twice a second, and they would bury the traces that matter. */
const isPing = (path: string) => path.includes(".ping.");

function accessOf(message: Msg, call: { path: string }): Access | undefined {
  const header = headerOf(message, ACCESS_HEADER);
  if (header === undefined) return undefined;
  const access = parseJson(Access, header, `${ACCESS_HEADER} header`);
  if (!limitsOf(access) || honoursLimits(call)) return access;
  throw invalid(`A caller with limits cannot use ${call.path}.`);
}

export function serveCalls<C extends CallContract>(
  { nats, log, role, erasures, permissionsOn, duty, byAll, encode }: Server,
  contract: C,
  handler: CallHandler<C>,
): Stop {
  const call = contract.path;
  const inHand = new Set<Promise<void>>();
  const refusals = new Set<(error: Error) => void>();
  const offDuty = () => outage(`This ${role} cannot reach MongoDB. Another will answer.`);

  /** Its caller is told at once, and asks another replica, where it would wait out its timeout. */
  function whileOnDuty<T>(work: () => Promise<T>): Promise<T> {
    if (!duty.isOn) throw offDuty();
    return new Promise((resolve, reject) => {
      refusals.add(reject);
      void work()
        .then(resolve, reject)
        .finally(() => refusals.delete(reject));
    });
  }

  async function handle(message: Msg, tenant: string) {
    parseInput(Name, tenant, "tenant name");
    const work = async () => {
      const json = message.string() || "{}";
      const body = parseJson(contract.body, json, "request") as BodyOf<C>;
      const access = accessOf(message, contract);
      return whileOnDuty(() =>
        erasures.run(tenant, call, () => handler(body, tenant, access, json)),
      );
    };
    if (isPing(call)) return work();
    const parent = headerOf(message, "traceparent");
    const attributes = {
      "messaging.system": "nats",
      "messaging.operation.name": "process",
      "messaging.operation.type": "process",
      "cotejo.tenant": tenant,
    };
    return traced({ service: role, name: call, kind: "server", parent, attributes }, work);
  }

  async function answer(message: Msg) {
    const { tenant } = tokensOf(contract, message.subject);
    if (!mayReply(message.reply, { path: call, tenant }, permissionsOn)) {
      log.warn({ tenant, call }, `dropped a call: its reply subject is not under _INBOX.${tenant}`);
      return countCall({ call, outcome: "reply_refused" });
    }
    const startedAt = performance.now();
    let outcome = "ok";
    try {
      message.respond(await encode(tenant, await handle(message, tenant)));
    } catch (error) {
      const known = error instanceof CotejoError;
      if (!known) log.error({ tenant, call, err: error }, "a call failed");
      outcome = known ? error.code : "internal";
      const reply = { code: outcome, message: messageOf(error), ...detailsOf(error) };
      if (!nats.isClosed()) message.respond(JSON.stringify({ error: reply }));
    }
    countCall({ call, outcome });
    timeCall({ call }, (performance.now() - startedAt) / 1_000);
  }

  const subscribe = () =>
    nats.subscribe(patternOf(contract), {
      ...(!byAll && { queue: "cotejo" }),
      callback: (failure, message) => {
        if (failure) return log.error({ err: failure }, "a subscription failed");
        const answering = answer(message).finally(() => inHand.delete(answering));
        inHand.add(answering);
      },
    });
  let subscription = duty.isOn ? subscribe() : undefined;

  async function unsubscribe() {
    const last = subscription;
    subscription = undefined;
    if (last) await within(1_000, last.drain()).catch(() => last.unsubscribe());
  }

  let isStopping = false;
  const stopWatching = duty.onChange(() => {
    if (duty.isOn) {
      if (!isStopping) subscription = subscribe();
      return;
    }
    void unsubscribe();
    for (const refuse of refusals) refuse(offDuty());
  });
  return async () => {
    isStopping = true;
    await unsubscribe();
    await Promise.all(inHand);
    stopWatching();
  };
}
