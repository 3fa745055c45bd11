// Stops a researcher that goes in circles, or whose tools keep failing.
import {
  Alert,
  type BodyOf,
  type CycleReport,
  type CycleRuling,
  type ReportCycle,
} from "#contracts";
import type { Guards } from "../policy/policy.ts";
import {
  appendTrail,
  followedAt,
  publish,
  type Alarm,
  type BaseRun,
  type Context,
  type LoopGuard,
} from "./run.ts";

const REMEMBERED_CALLS = 100;
/** A decider's word that the run has stalled counts from this probability. */
const SURELY_STALLED = 0.8;

const NO_CYCLES: LoopGuard = {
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

interface Reporting {
  readonly report: BodyOf<typeof ReportCycle>;
  readonly guards: Guards;
  /** If such a report raises an alarm, its worker is told to send it again by itself. */
  readonly withLease?: boolean;
}

/** Takes in what a cycle did. There is no ruling for a researcher that has lost its job. */
export function reportCycle<R extends BaseRun>(
  run: R,
  { report, guards, withLease }: Reporting,
  { now, effects }: Context,
): [R, CycleRuling | undefined] {
  if (run.result || report.fence !== run.fence) return [run, undefined];
  const loopGuard = observe(run.loopGuard ?? NO_CYCLES, report, report.tools, guards);
  const { id } = run;
  // For a repeated report too, since a crash may have lost them.
  for (const [index, alarm] of withLease ? [] : loopGuard.alarms.entries())
    effects.push(
      publish(Alert, followedAt(run), { id, ...alarm }, `${id}.${report.index}.${index}`),
    );
  if (loopGuard === run.loopGuard) return [run, loopGuard.ruling];
  const advice = report.stalled
    ? [{ at: now, type: "advice", question: "stalled", ...report.stalled } as const]
    : [];
  const alerts = loopGuard.alarms.map((alarm) => ({ at: now, type: "alert", ...alarm }) as const);
  return [appendTrail({ ...run, loopGuard }, ...advice, ...alerts), loopGuard.ruling];
}

/** Folds a cycle in. `tools` are the ones that the model has. */
function observe(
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
