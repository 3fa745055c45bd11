import { consume } from "#bus";
import {
  Accepted,
  Check,
  Conflict,
  Research,
  Submit,
  SubmitCheck,
  type CheckRequest,
  type ResearchRequest,
  type RunAddress,
} from "#contracts";
import { toUsd } from "#model";
import { CotejoError, digest, invalid, newId, plural, type Stop } from "#runtime";
import { annotate, currentTrace } from "#telemetry";
import type { Gatekeeper } from "./gatekeeper.ts";
import { admit, type Admission, type Applicant } from "./lifecycle.ts";
import { scopeOf, type Earlier } from "./run.ts";

const conflictOver = (id: string) => `Run ${id} already exists, with a different request.`;

/** Journals a question or a check, and tells its sender what became of it. */
export async function take(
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

/** As `take`, for a caller that waits for the run's id. */
export async function submit(
  gatekeeper: Gatekeeper,
  address: RunAddress,
  body: ResearchRequest | CheckRequest,
): Promise<string> {
  if ((await take(gatekeeper, address, body)) !== "conflict") return address.runId;
  throw new CotejoError("conflict", conflictOver(address.runId));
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

/** Admits requests from the queues and from the calls. */
export async function startIntake(gatekeeper: Gatekeeper): Promise<Stop[]> {
  const { worker } = gatekeeper;
  const consumers = [Research, Check].map((queue) =>
    consume(worker, queue, async (request, { tenant, messageKey }) => {
      await take(gatekeeper, { tenant, runId: request.id ?? messageKey }, request);
    }),
  );
  const calls = [Submit, SubmitCheck].map((call) =>
    worker.bus.serve(call, async (request, tenant) => ({
      id: await submit(gatekeeper, { tenant, runId: request.id ?? newId() }, request),
    })),
  );
  return [...(await Promise.all(consumers)), ...calls];
}
