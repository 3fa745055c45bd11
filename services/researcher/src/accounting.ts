import { Superseded } from "#bus";
import { ReportCycle, type CycleReport } from "#contracts";
import { adviceThat, consult } from "#decider";
import { outlast } from "#runtime";
import { STALL_WINDOW } from "./acting.ts";
import type { Agent, Turn } from "./agent.ts";
import type { Checkpoint } from "./checkpoints.ts";
import { evidenceOf } from "./notebook.ts";

/** Tells the gatekeeper what the cycle did. It rules the same on a repeat, so this needs no checkpoint. */
export async function account(
  agent: Agent,
  { tools }: Turn,
  state: Checkpoint,
  calls: CycleReport["calls"],
): Promise<Checkpoint> {
  const { bus, assignment, decider, lessee } = agent;
  const { question, fence } = assignment;
  const { tenant, runId, draining } = lessee.job;
  const stall =
    state.recent.length < STALL_WINDOW
      ? undefined
      : await consult(decider, "stalled", { question, cycles: [...state.recent] }, lessee);
  const evidence = { before: state.reportedEvidence, after: evidenceOf(state) };
  const report = {
    runId,
    fence,
    index: state.cycles,
    calls,
    evidence,
    tools: tools.map(({ name }) => name),
    stalled: stall && adviceThat(stall.value, stall),
  };
  const { ruling } = await outlast(() => bus.call(ReportCycle, tenant, report), {
    signal: draining,
  });
  if (!ruling) throw new Superseded();
  return {
    ...state,
    unreported: undefined,
    reportedEvidence: evidence.after,
    notices: [...state.notices, ...ruling.notices],
    standing: [...new Set([...state.standing, ...ruling.notices])],
    interruption: ruling.interruption,
  };
}
