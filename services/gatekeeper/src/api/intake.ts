import { consume } from "#bus";
import {
  Accepted,
  Check,
  Conflict,
  Overload,
  Refused,
  Research,
  Submit,
  SubmitCheck,
  type CheckRequest,
  type ResearchRequest,
  type RunAddress,
} from "#contracts";
import { toUsd } from "#model";
import {
  CotejoError,
  digest,
  invalid,
  messageOf,
  newId,
  Overloaded,
  overloadOf,
  plural,
  type Stop,
} from "#runtime";
import { keyOf } from "#store";
import { annotate, counter, currentTrace } from "#telemetry";
import type { Gatekeeper } from "../dispatch/parts.ts";
import { admit, type Admission, type Applicant } from "../run/jobs.ts";
import { scopeOf, type Earlier } from "../run/run.ts";
import { QueueLimits } from "./queue-limits.ts";

const countRefusal = counter(
  "cotejo_requests_refused_total",
  "Sound requests for which there was no room, by the limit that they met.",
  ["limit"],
);

const conflictOver = (id: string) => `Run ${id} already exists, with a different request.`;

/** Journals a question or a check, and tells its sender what became of it. */
async function take(
  gatekeeper: Gatekeeper,
  address: RunAddress,
  body: ResearchRequest | CheckRequest,
): Promise<Admission> {
  const {
    worker: { bus, log },
    runs,
    policy,
    dispatcher,
    now,
  } = gatekeeper;
  const { tenant, runId: id } = address;
  annotate({ "cotejo.run": id });
  const { request, check } = requestOf(body);
  const applicant = {
    tenant,
    id,
    request,
    check,
    traceparent: currentTrace(),
    limits: policy.run(tenant, request),
    remembers: policy.remembers(tenant),
    earlier: await earlierOf(gatekeeper, address, request.follows),
  };
  const { run, answer } = await runs.create(address, (existing) =>
    admit(existing, applicant, now()),
  );
  if (answer === "accepted") log.info(address, "accepted");
  if (answer === "conflict") bus.emit(Conflict, address, { id, reason: conflictOver(id) });
  else {
    const budgetUsd = toUsd(run.limits.amounts.microUsd ?? 0);
    if (!run.result)
      bus.emit(Accepted, address, { id, question: request.question, budgetUsd }, "request");
    dispatcher.replay(run);
    if (run.stage === "queued") dispatcher.offerQueued(run);
  }
  return answer;
}

function acceptedId(answer: Admission, { runId }: RunAddress): string {
  if (answer !== "conflict") return runId;
  throw new CotejoError("conflict", conflictOver(runId));
}

/** As `take`, for an operator who waits for the run's id. A full queue does not refuse it. */
export async function submit(
  gatekeeper: Gatekeeper,
  address: RunAddress,
  body: ResearchRequest | CheckRequest,
): Promise<string> {
  return acceptedId(await take(gatekeeper, address, body), address);
}

/** A check is a run like any other, so that it is journaled, budgeted and listed as they are. */
function requestOf({
  id: _id,
  ...body
}: ResearchRequest | CheckRequest): Pick<Applicant, "request" | "check"> {
  if (!("claims" in body)) return { request: body };
  const { budgetUsd, mode, user, claims } = body;
  const question = `Check ${plural(claims.length, "claim")}`;
  const request = { question, label: "check", budgetUsd, mode, user };
  return { request, check: { digest: digest(body), request: body } };
}

async function earlierOf(
  { runs }: Gatekeeper,
  address: RunAddress,
  follows: string | undefined,
): Promise<Earlier | undefined> {
  // A resend must get its answer even when the earlier run has since been deleted.
  if (follows === undefined || (await runs.read(address))) return undefined;
  const run = await runs.read({ ...address, runId: follows });
  if (!run || run.check)
    throw invalid(`There is no question with the id ${follows} to go on from.`);
  if (!run.result)
    throw invalid(`Run ${follows} has not finished. Wait for it or cancel it, and then follow it.`);
  return {
    question: run.request.question,
    findings: run.result.findings.map(({ claim, evidence }) => ({ claim, evidence })),
    scope: scopeOf(run),
  };
}

function queueLimitsOf({ rows, policy, worker: { log } }: Gatekeeper): QueueLimits {
  return new QueueLimits({
    policy,
    now: () => performance.now(),
    async count() {
      // The index on stage and tenant answers this without reading a run.
      const tenants = await rows.aggregate<{ _id: string; runs: number }>([
        { $match: { stage: { $in: ["queued", "offered"] } } },
        { $group: { _id: "$tenant", runs: { $sum: 1 } } },
      ]);
      return tenants.map(({ _id, runs }) => [_id, runs] as const);
    },
    onError: (error) => log.warn({ reason: messageOf(error) }, "could not count the waiting runs"),
  });
}

/** Admits requests from the queues and from the calls, while there is room for them. */
export async function startIntake(gatekeeper: Gatekeeper): Promise<Stop[]> {
  const { worker, runs } = gatekeeper;
  const room = queueLimitsOf(gatekeeper);
  for (const limit of Overload.shape.limit.options) countRefusal({ limit }, 0);

  /** A copy of a request that has just taken the last place must not be refused beside it. */
  const inHand = new Map<string, Promise<unknown>>();

  async function takeIfRoom(address: RunAddress, body: ResearchRequest | CheckRequest) {
    const key = keyOf(address.tenant, address.runId);
    const place = await room.enter(address.tenant);
    if (place instanceof Overloaded) {
      await inHand.get(key)?.catch(() => {});
      // A resend needs no room, and must get its answer.
      if (await runs.read(address)) return take(gatekeeper, address, body);
      countRefusal({ limit: place.limit });
      throw place;
    }
    const taking = take(gatekeeper, address, body);
    inHand.set(key, taking);
    let answer: Admission | undefined;
    try {
      return (answer = await taking);
    } finally {
      if (inHand.get(key) === taking) inHand.delete(key);
      place(answer === "accepted");
    }
  }

  const consumers = [Research, Check].map((queue) =>
    consume(worker, queue, async (request, { tenant, messageKey }) => {
      const address = { tenant, runId: request.id ?? messageKey };
      try {
        await takeIfRoom(address, request);
      } catch (error) {
        if (!(error instanceof Overloaded)) throw error;
        // The job is done: the sender has the request, so a dead letter would keep nothing of use.
        const refusal = { id: address.runId, reason: error.message, ...overloadOf(error) };
        worker.bus.emit(Refused, address, refusal);
      }
    }),
  );
  const calls = [Submit, SubmitCheck].map((call) =>
    worker.bus.serve(call, async (request, tenant) => {
      const address = { tenant, runId: request.id ?? newId() };
      return { id: acceptedId(await takeIfRoom(address, request), address) };
    }),
  );
  return [...(await Promise.all(consumers)), ...calls];
}
