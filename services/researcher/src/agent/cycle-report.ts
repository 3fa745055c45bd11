import { Superseded } from "#bus";
import { ReportCycle, type BodyOf, type CycleReport, type CycleRuling } from "#contracts";
import { adviceThat, consult } from "#decider";
import { retryOnOutage } from "#runtime";
import type { Checkpoint } from "../state/checkpoints.ts";
import { evidenceOf } from "../state/notebook.ts";
import { STALL_WINDOW } from "./acting.ts";
import type { Agent, Turn } from "./agent.ts";

export type ReportRequest = BodyOf<typeof ReportCycle>;

/** What the last cycle did. The gatekeeper rules the same on a repeat, so this needs no checkpoint. */
export async function cycleReportOf(
  { assignment, decider, leases }: Agent,
  { tools }: Turn,
  state: Checkpoint,
  calls: CycleReport["calls"],
): Promise<ReportRequest> {
  const { question, fence } = assignment;
  const stall =
    state.recent.length < STALL_WINDOW
      ? undefined
      : await consult(decider, "stalled", { question, cycles: [...state.recent] }, leases);
  return {
    runId: leases.job.runId,
    fence,
    index: state.cycles,
    calls,
    evidence: { before: state.reportedEvidence, after: evidenceOf(state) },
    tools: tools.map(({ name }) => name),
    stalled: stall && adviceThat(stall.value, stall),
  };
}

export async function rulingOn(
  { bus, leases }: Agent,
  report: ReportRequest,
): Promise<CycleRuling> {
  const { tenant, draining } = leases.job;
  const { ruling } = await retryOnOutage(() => bus.call(ReportCycle, tenant, report), {
    signal: draining,
  });
  if (!ruling) throw new Superseded();
  return ruling;
}

export const afterReport = (
  state: Checkpoint,
  { evidence }: ReportRequest,
  { notices, interruption }: CycleRuling = { notices: [] },
): Checkpoint => ({
  ...state,
  unreported: undefined,
  reportedEvidence: evidence.after,
  notices: [...state.notices, ...notices],
  standing: [...new Set([...state.standing, ...notices])],
  interruption,
});
