// What a tenant's clients may ask about their runs.
import {
  CancelRun,
  GetResult,
  GetRun,
  GetStanding,
  GetTrace,
  ListRuns,
  type Access,
  type RunAddress,
} from "#contracts";
import { withChangedSources } from "#exports";
import { CotejoError, invalid, isOutage, outage, WasRefused, type Stop } from "#runtime";
import { noSuchRun, unlessGone, type Gatekeeper } from "../dispatch/runs.ts";
import { kindOf, type Run } from "../kinds/table.ts";
import { readsWhole, resultFor, trailFor } from "../machine/access.ts";
import { withReasonCodes } from "../machine/reason-codes.ts";
import { forMessage, summaryOf } from "../machine/result.ts";
import { pagesOf, resultPage, wholeResult } from "../store/large-results.ts";
import { traceOf } from "./trace.ts";

const TRACE_PAGE = 100;
/** A list is worth having without the marks that a busy library would give it. */
const STANDING_MS = 2_000;
/** The result's version, and the page. */
const CURSOR = /^(\d{1,9})\.(\d{1,9})$/;

const badCursor = () => invalid("The cursor is not the `next` of an earlier reply.");

export function serveRuns({ bus, store, runs }: Gatekeeper): Stop[] {
  async function pageFor(run: Run, index: number, access: Access | undefined) {
    if (readsWhole(run, access)) return resultPage(store, run, index);
    const whole = await wholeResult(store, run);
    return whole && pagesOf(resultFor(run, whole, access))[index];
  }

  /** If there is no such run because its request was invalid, the error says why. */
  async function runOrRefusal(address: RunAddress, access: Access | undefined): Promise<Run> {
    await runs.checkAccess(address, access);
    const run = await runs.getConfirmed(address).catch(unlessGone);
    if (run) return run;
    const { tenant, runId } = address;
    const { reason } = (await store.letters.ofRequest(tenant, runId)) ?? {};
    if (reason === undefined) throw noSuchRun(address);
    throw new WasRefused(`Request ${runId} was refused. ${reason}`, reason);
  }

  return [
    bus.serve(GetRun, async ({ id: runId, withCodes }, tenant, access) => {
      const run = await runOrRefusal({ tenant, runId }, access);
      const shown = run.result && resultFor(run, forMessage(run, run.result), access);
      const result = shown && withCodes ? withReasonCodes(shown) : shown;
      return { ...summaryOf(run), ...kindOf(run).detailsOf?.(run), result };
    }),

    bus.serve(GetResult, async ({ id: runId, cursor }, tenant, access) => {
      const run = await runOrRefusal({ tenant, runId }, access);
      const { amendments = 0 } = run;
      if (!run.result) throw new CotejoError("conflict", `Run ${runId} has no result yet.`);
      const [, version, index] = CURSOR.exec(cursor ?? `${amendments}.0`)?.map(Number) ?? [];
      if (index === undefined) throw badCursor();
      const page = version === amendments && (await pageFor(run, index, access));
      if (page) return { json: page.json, next: page.last ? undefined : `${version}.${index + 1}` };
      if (version === ((await runs.get({ tenant, runId })).amendments ?? 0)) throw badCursor();
      const reason = `The result of run ${runId} was amended. Read it again from its start.`;
      throw new CotejoError("conflict", reason);
    }),

    bus.serve(ListRuns, async ({ limit, after: runId, withChanges, ...which }, tenant, access) => {
      if (runId !== undefined) await runs.checkAccess({ tenant, runId }, access);
      const after = runId === undefined ? undefined : await runs.get({ tenant, runId });
      const listed = await store.runs.list(tenant, { limit, after, access, ...which });
      const results = withChanges ? listed.flatMap(({ result }) => result ?? []) : [];
      const marked = await withChangedSources(results, (evidence) =>
        bus.call(GetStanding, tenant, { evidence }, STANDING_MS),
      ).catch((error: unknown) => (isOutage(error) ? [] : Promise.reject(error)));
      const changed = new Map(marked.map((one) => [one.id, one.changedSources?.slice()]));
      return {
        runs: listed.map((run) => ({ ...summaryOf(run), changedSources: changed.get(run.id) })),
      };
    }),

    bus.serve(CancelRun, async ({ id: runId }, tenant, access) => {
      await runs.checkAccess({ tenant, runId }, access);
      const cancel = async () => (await runs.send({ tenant, runId }, { type: "cancel" })).run;
      let run = await cancel();
      // A parent has its result once its children have stopped.
      if (!run.result) run = await cancel();
      if (!run.result) throw outage(`The children of run ${runId} are still stopping.`);
      return resultFor(run, forMessage(run, run.result), access);
    }),

    bus.serve(GetTrace, async ({ id: runId, skip, user }, tenant, access) => {
      await runs.checkAccess({ tenant, runId }, access);
      const run = await runs.get({ tenant, runId });
      const entries = traceOf({ ...run, trail: trailFor(run, access?.user ?? user) });
      return { entries: entries.slice(skip, skip + TRACE_PAGE) };
    }),
  ];
}
