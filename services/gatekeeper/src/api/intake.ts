// Where requests come in, from the queues and from the calls.
import {
  Batch,
  Check,
  Overload,
  Refused,
  RenewSets,
  Rerun,
  Research,
  Submit,
  SubmitBatch,
  SubmitCheck,
  SubmitTexts,
  SubmitReport,
  type BatchRequest,
  type ReportRequest,
  type CheckRequest,
  type ResearchRequest,
  type RunAddress,
  type TextsRequest,
} from "#contracts";
import { toMicroUsd } from "#model";
import {
  CotejoError,
  invalid,
  messageOf,
  Overloaded,
  overloadOf,
  unknownFieldsOf,
  type Stop,
} from "#runtime";
import { keyOf } from "#store";
import { annotate, counter, currentTrace } from "#telemetry";
import type { Gatekeeper } from "../dispatch/runs.ts";
import { newBatch } from "../kinds/batch.ts";
import { newCheck, splitTexts } from "../kinds/check.ts";
import { newReport } from "../kinds/report.ts";
import { newResearch } from "../kinds/research.ts";
import type { Run } from "../kinds/table.ts";
import { mayRead } from "../machine/access.ts";
import { conflictOver, type Admission } from "../machine/decide.ts";
import { rerunRequestOf } from "../reruns/rerun.ts";
import { scopeOf, type Earlier } from "../research/question.ts";
import { accessOf, type Limited, type Noted } from "../run/run.ts";
import { partsOf } from "../store/batch-rows.ts";
import { wholeResult } from "../store/large-results.ts";
import { QueueLimits } from "./queue-limits.ts";
import { received } from "./received.ts";

export type Request =
  | { id?: string | undefined; report: ReportRequest }
  | ((ResearchRequest | CheckRequest | TextsRequest | BatchRequest) & Limited);

export const REQUEST_QUEUES = [Research, Check, Batch];

const countRefusal = counter(
  "cotejo_requests_refused_total",
  "Sound requests for which there was no room, by the limit that they met.",
  ["limit"],
);

async function runFor(
  gatekeeper: Gatekeeper,
  address: RunAddress,
  { id: _id, ...request }: Request,
): Promise<Run> {
  const { store, policy, clock } = gatekeeper;
  const { tenant, runId: id } = address;
  if ("report" in request) {
    const { id: _same, ...asked } = request.report;
    const limits = policy.run(tenant, { ...asked, question: "" }, "report");
    const remembers = policy.remembers(tenant);
    return newReport(
      { tenant, id, traceparent: currentTrace(), limits, remembers },
      asked,
      clock.now(),
    );
  }
  const given = { tenant, id, traceparent: currentTrace(), limits: policy.run(tenant, request) };
  if ("claims" in request) return newCheck(given, request, clock.now());
  if ("texts" in request) return newCheck(given, request, clock.now(), await splitTexts(request));
  const earlier = await earlierOf(gatekeeper, address, request);
  const remembers = policy.remembers(tenant);
  const lacksChoices = ({ answerType, choices }: Pick<ResearchRequest, "answerType" | "choices">) =>
    answerType === "choice" && !choices;
  if (("question" in request ? [request] : (request.rows ?? [])).some(lacksChoices))
    throw invalid('The answerType "choice" needs its choices.');
  if ("question" in request)
    return newResearch({ ...given, request, remembers, earlier }, clock.now());
  const { rows, parts: hashes, title, workbook, totalBudgetUsd, ...settings } = request;
  const batch = {
    ...given,
    title,
    workbook,
    remembers,
    earlier,
    request: settings,
    rowLimits: given.limits,
    rowsAtOnce: policy.queue(tenant).rowsAtOnce,
    parts: await partsOf(store, address, { parts: hashes, rows }, clock.now()),
  };
  const total = totalBudgetUsd === undefined ? undefined : toMicroUsd(totalBudgetUsd);
  return newBatch(batch, total, clock.now());
}

async function earlierOf(
  { bus, runs, store }: Gatekeeper,
  address: RunAddress,
  { follows, documentSets }: Pick<ResearchRequest, "follows" | "documentSets">,
): Promise<Earlier | undefined> {
  // A resend must get its answer even when the earlier run has since been deleted.
  if (follows === undefined || (await runs.read(address))) return undefined;
  const run = await runs.read({ ...address, runId: follows });
  if (!run || !("revisions" in run))
    throw invalid(`There is no question with the id ${follows} to go on from.`);
  const result = await wholeResult(store, run);
  if (!result)
    throw invalid(`Run ${follows} has not finished. Wait for it or cancel it, and then follow it.`);
  // A collection may since have lost a file, or have a new version of one.
  const kept = documentSets ? undefined : scopeOf(run);
  const renewed = kept && (await bus.call(RenewSets, address.tenant, { documentSets: kept }));
  return {
    question: run.request.question,
    findings: result.findings.map(({ claim, evidence }) => ({ claim, evidence })),
    scope: renewed?.documentSets,
  };
}

async function admit(gatekeeper: Gatekeeper, address: RunAddress, request: Request, noted: Noted) {
  annotate({ "cotejo.run": address.runId });
  const run = { ...(await runFor(gatekeeper, address, request)), ...noted };
  return (await gatekeeper.runs.send(address, { type: "admit", run })).reply;
}

function acceptedId(answer: Admission | undefined, { runId }: RunAddress): string {
  if (answer !== "conflict") return runId;
  throw new CotejoError("conflict", conflictOver(runId));
}

/** For an operator who waits for the run's id. A full queue does not refuse it. */
export async function submit(
  gatekeeper: Gatekeeper,
  address: RunAddress,
  request: Request,
): Promise<string> {
  // The limits of the caller who first asked still hold.
  const { request: limited, noted } =
    "report" in request
      ? { request, noted: {} }
      : await received(gatekeeper, { address, access: accessOf(request) }, request);
  return acceptedId(await admit(gatekeeper, address, limited, noted), address);
}

/** Admits requests while there is room for them. */
export async function startIntake(gatekeeper: Gatekeeper): Promise<Stop[]> {
  const { bus, store, runs, policy, clock, random, log } = gatekeeper;
  const limits = new QueueLimits({
    policy,
    now: () => clock.elapsed(),
    count: () => store.runs.countWaiting(),
    onError: (error) => log.warn({ reason: messageOf(error) }, "could not count the waiting runs"),
  });
  for (const limit of Overload.shape.limit.options) countRefusal({ limit }, 0);

  /** A copy of a request that has just taken the last place must not be refused beside it. */
  const inHand = new Map<string, Promise<unknown>>();

  async function admitIfRoom(address: RunAddress, body: Request, noted: Noted) {
    const key = keyOf(address.tenant, address.runId);
    const place = await limits.enter(address.tenant);
    if (place instanceof Overloaded) {
      await inHand.get(key)?.catch(() => {});
      // A resend needs no room, and must get its answer.
      if (await runs.read(address)) return admit(gatekeeper, address, body, noted);
      countRefusal({ limit: place.limit });
      throw place;
    }
    const admitting = admit(gatekeeper, address, body, noted);
    inHand.set(key, admitting);
    let answer: Admission | undefined;
    try {
      return (answer = await admitting);
    } finally {
      if (inHand.get(key) === admitting) inHand.delete(key);
      place(answer === "accepted");
    }
  }

  async function reply(address: RunAddress, request: Request, noted: Noted) {
    const id = acceptedId(await admitIfRoom(address, request, noted), address);
    return { id, unknownFields: noted.unknownFields };
  }

  const consumers = REQUEST_QUEUES.map((queue) =>
    bus.consume(queue, async (asked, { tenant, messageKey, json }) => {
      const address = { tenant, runId: asked.id ?? messageKey };
      const { request, noted } = await received(gatekeeper, { address, json }, asked);
      try {
        await admitIfRoom(address, request, noted);
      } catch (error) {
        if (!(error instanceof Overloaded)) throw error;
        // The job is done: the sender has the request, so a dead letter would keep nothing of use.
        const refusal = { id: address.runId, reason: error.message, ...overloadOf(error) };
        bus.emit(Refused, address, refusal);
      }
    }),
  );
  const calls = [Submit, SubmitCheck, SubmitTexts, SubmitBatch].map((call) =>
    bus.serve(call, async (asked, tenant, access, json) => {
      const address = { tenant, runId: asked.id ?? random.id() };
      const { request, noted } = await received(gatekeeper, { address, access, json }, asked);
      return reply(address, request, noted);
    }),
  );
  const reports = bus.serve(SubmitReport, async (asked, tenant, access, json) => {
    const address = { tenant, runId: asked.id ?? random.id() };
    const { request: report, noted } = await received(gatekeeper, { address, access, json }, asked);
    return reply(address, { report }, noted);
  });
  const reruns = bus.serve(Rerun, async (asked, tenant, access, json) => {
    const address = { tenant, runId: asked.id ?? random.id() };
    const unknownFields = unknownFieldsOf(json, asked);
    // The documents may have changed again since it was first sent.
    const existing = await runs.read(address);
    if (existing?.request.rerunOf === asked.of && mayRead(existing.request, access))
      return { id: (await runs.send(address, { type: "confirm" })).run.id, unknownFields };
    const again = await rerunRequestOf(gatekeeper, tenant, asked, access);
    const { request } = await received(gatekeeper, { address, access }, again);
    return reply(address, request, { ...(unknownFields && { unknownFields }) });
  });
  return [...(await Promise.all(consumers)), ...calls, reports, reruns];
}
