// A run as its clients see it: its summary, and its result.
import { LIMITS, reportedMode, type Cost, type Result, type RunSummary } from "#contracts";
import { toUsd } from "#model";
import { kindOf, type Run } from "../kinds/table.ts";
import { sum } from "../money/amounts.ts";
import { privateTo, type Ending } from "../run/run.ts";

function costOf(run: Run): Cost {
  const spent = sum([run.spent, run.childrenSpent ?? {}]);
  const tools = Object.entries(spent).filter(([meter]) => meter.startsWith("tool:"));
  return {
    usd: toUsd(spent.microUsd ?? 0),
    modelCalls: spent.modelCalls ?? 0,
    toolCalls: tools.reduce((total, [, calls]) => total + calls, 0),
  };
}

export function summaryOf(run: Run): RunSummary {
  const { ref, label, batch, user, follows, rerunOf } = run.request;
  const kind = kindOf(run);
  const begun = run.mode ?? kind.hasRunningChildren?.(run);
  return {
    id: run.id,
    parent: run.kind === "step" ? run.parent.id : undefined,
    collections: run.result?.retrieval?.collections,
    rows: kind.detailsOf?.(run).rows,
    workbook: run.kind === "batch" ? run.workbook : undefined,
    kind: kind.listedAs,
    runKind: run.kind,
    question: kind.titleOf(run),
    ref,
    label,
    batch,
    user,
    follows,
    rerunOf,
    status: run.result?.status ?? (run.review ? "paused" : begun ? "running" : "queued"),
    mode: run.mode && reportedMode(run.mode),
    runMode: run.mode,
    acceptedAt: new Date(run.acceptedAt).toISOString(),
    budgetUsd: toUsd(run.limits.amounts.microUsd ?? 0),
    cost: costOf(run),
  };
}

export function resultOf(run: Run, ending: Ending): Result {
  const { ref } = run.request;
  const mode = run.mode ?? run.request.mode ?? "extractive";
  const kind = kindOf(run);
  // A reused answer comes with those of the request that it was first given to.
  const { unknownFields: _earlier, ...answer } = kind.answerOf(run, ending);
  return {
    id: run.id,
    ...(ref !== undefined && { ref }),
    question: kind.titleOf(run),
    mode: reportedMode(mode),
    runMode: mode,
    ...answer,
    date: new Date(run.acceptedAt).toISOString(),
    cost: costOf(run),
    ...(run.private && { privateTo: privateTo(run) }),
    models: [...run.models],
    ...(run.unknownFields && { unknownFields: run.unknownFields }),
  };
}

/** The result itself if it fits in a message, and else as much of it as does. */
export function forMessage(run: Run, result: Result): Result {
  if (Buffer.byteLength(JSON.stringify(result)) <= LIMITS.messageBytes) return result;
  const abridged = { findings: result.findings.length, rejected: result.rejected.length };
  return { ...kindOf(run).abridge(result), abridged };
}
