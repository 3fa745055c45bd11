import type { CycleReport, CycleRuling } from "#contracts";
import type { Guards } from "../policy/policy.ts";

const REMEMBERED_CALLS = 100;
/** A decider's word that the run has stalled counts from this probability. */
const SURELY_STALLED = 0.8;

/** What the gatekeeper has seen of a run's cycles. */
export interface LoopGuard {
  readonly index: number;
  /** What the last cycle led to. */
  readonly ruling: CycleRuling;
  readonly alarms: readonly Alarm[];
  readonly fingerprints: readonly string[];
  /** Cycles in a row that brought no new evidence. */
  readonly barren: number;
  readonly warned: boolean;
  /** Whether each of the latest cycles failed. */
  readonly window: readonly boolean[];
  /** A tool's name, once for each time in a row that it has failed. */
  readonly failing: readonly string[];
  readonly distrusted: readonly string[];
}

export const NO_CYCLES: LoopGuard = {
  index: 0,
  ruling: { notices: [] },
  alarms: [],
  fingerprints: [],
  barren: 0,
  warned: false,
  window: [],
  failing: [],
  distrusted: [],
};

export interface Alarm {
  readonly kind: "tool_distrusted" | "loop";
  readonly reason: string;
}

/** Folds a cycle in. `tools` are the ones that the model has. */
export function observe(
  before: LoopGuard,
  report: CycleReport,
  tools: readonly string[],
  guards: Guards,
): LoopGuard {
  if (report.index <= before.index) return before;
  const ruling: CycleRuling = { notices: [] };
  const alarms: Alarm[] = [];

  const trust = trustAfter(before, report, guards.toolFailures);
  for (const tool of trust.distrusted.slice(before.distrusted.length)) {
    const reason = `${tool} failed ${guards.toolFailures} times in a row, and is refused for the rest of this run.`;
    const others = tools.filter((name) => !trust.distrusted.includes(name));
    alarms.push({ kind: "tool_distrusted", reason });
    ruling.notices.push(`${reason} You can still use: ${others.join(", ")}.`);
  }

  // A failure is no sign of a loop unless it is repeated to the letter. The run breaker has the rest.
  const { calls, evidence } = report;
  const gained = evidence.after !== evidence.before;
  const failed = !gained && calls.every((call) => call.failed);
  const repeated =
    calls.length > 0 && calls.every(({ fingerprint }) => before.fingerprints.includes(fingerprint));
  const barren = gained ? 0 : before.barren + Number(repeated || !failed);
  const stalled = (report.stalled?.probability ?? 0) >= SURELY_STALLED;
  const circling = !gained && (repeated || (!failed && barren >= 2));
  if (circling || stalled) {
    const what =
      circling && repeated
        ? "repeated calls that were already made"
        : "made calls that brought nothing new";
    if (!before.warned) {
      alarms.push({ kind: "loop", reason: `The model ${what}, and was warned.` });
      ruling.notices.push(
        `You have ${what}. Try something different or submit your findings, or the run will be stopped.`,
      );
    } else if (stalled || barren >= 2) {
      ruling.interruption = { cause: "loop", reason: `Stopped as a loop: the model ${what}.` };
      alarms.push({ kind: "loop", reason: ruling.interruption.reason });
    }
  }

  const window = [...before.window, failed].slice(-guards.failureWindow);
  const failures = window.filter(Boolean).length;
  if (
    window.length === guards.failureWindow &&
    failed &&
    failures / window.length > guards.failedShare
  ) {
    ruling.interruption ??= {
      cause: "failures",
      reason: `${failures} of the last ${window.length} cycles failed.`,
    };
  }

  const fingerprints = [
    ...new Set([...before.fingerprints, ...calls.map((call) => call.fingerprint)]),
  ];
  const warned = before.warned || circling || stalled;
  return {
    index: report.index,
    ruling,
    alarms,
    fingerprints: fingerprints.slice(-REMEMBERED_CALLS),
    barren,
    warned,
    window,
    ...trust,
  };
}

function trustAfter({ failing, distrusted }: LoopGuard, { calls }: CycleReport, limit: number) {
  for (const { tool, failed } of calls) {
    // Without this one a run could not hand in what it has found.
    if (!tool || tool === "submit_findings" || distrusted.includes(tool)) continue;
    failing = failed ? [...failing, tool] : failing.filter((name) => name !== tool);
    if (failing.filter((name) => name === tool).length >= limit) distrusted = [...distrusted, tool];
  }
  return { failing, distrusted };
}
