import type { BodyOf, DraftPart, Progress, TraceEntry, Verdict } from "#contracts";
import { partsOfReason } from "#wording";

const DRAFT_BLOCKS = 32;

/** What a run's stream has said. The trace is stored, and is sent again after a reload. */
export interface Activity {
  readonly trace: readonly TraceEntry[];
  readonly now?: BodyOf<typeof Progress>;
  /** The latest blocks of models' replies. A plan's steps write theirs at the same time. */
  readonly draft: readonly DraftPart[];
  readonly ended?: boolean;
}

export const NO_ACTIVITY: Activity = { trace: [], draft: [] };

export function heard(activity: Activity, type: string, data: unknown, id?: string): Activity {
  switch (type) {
    case "trace":
      // Entries are numbered from 1, and a new connection starts again from there.
      if (Number(id) <= activity.trace.length) return activity;
      return { ...activity, trace: [...activity.trace, data as TraceEntry] };
    case "progress":
      return { ...activity, now: data as BodyOf<typeof Progress> };
    case "draft":
      return { ...activity, draft: withPart(activity.draft, data as DraftPart) };
    case "finished":
      return { trace: activity.trace, draft: [], ended: true };
    default:
      return activity;
  }
}

function withPart(draft: readonly DraftPart[], part: DraftPart): readonly DraftPart[] {
  if (part.kind === "discarded") return draft.filter(({ reply }) => reply !== part.reply);
  const index = draft.findIndex(({ reply, block }) => reply === part.reply && block === part.block);
  const earlier = draft[index];
  if (earlier) return draft.with(index, { ...earlier, text: earlier.text + part.text });
  return [...draft, part].slice(-DRAFT_BLOCKS);
}

type VerdictEntry = TraceEntry & { claim: string; verdict: Verdict; reason: string };

/** The latest verdict on each claim. */
export function verdictsIn(trace: readonly TraceEntry[]): VerdictEntry[] {
  const entries = trace.filter((entry): entry is VerdictEntry => entry.type === "verdict");
  return [...new Map(entries.map((entry) => [entry.claim, entry])).values()];
}

/** A tool's input is JSON, which may be cut short. Its values are what a person wants to see. */
const readable = (call: string) =>
  call
    .replace(/ \{\}$/, "")
    .replace(/\{"\w+":/, "")
    .replace(/,"\w+":/g, ", ")
    .replace(/\}$/, "");

/** The calls that were granted or refused, in order. */
export function callsIn(trace: readonly TraceEntry[]) {
  const settled = new Map(
    trace.filter(({ type }) => type === "settled").map((e) => [e.leaseId, e]),
  );
  return trace
    .filter(({ type }) => type === "granted" || type === "refused")
    .map(({ type, at, call, leaseId, reason }) => {
      const settlement = settled.get(leaseId);
      const outcome = !settlement ? "open" : settlement.failure ? "failed" : "done";
      const asked = partsOfReason(String(reason)).some(
        (part) => "code" in part && part.code === "needs_approval",
      );
      return {
        at,
        call: readable(String(call)),
        state: type === "refused" ? (asked ? "asked" : "refused") : outcome,
      } as const;
    });
}

/** What was charged for calls whose real cost the provider never reported, in dollars. */
export const unreportedUsd = (trace: readonly TraceEntry[]) =>
  trace
    .filter(({ type, outcome }) => type === "settled" && outcome === "unknown")
    .reduce((sum, { amounts }) => sum + ((amounts as { microUsd?: number }).microUsd ?? 0), 0) /
  1e6;

type DecisionEntry = TraceEntry & {
  type: "overruled" | "approved" | "rejected";
  by: string;
  reason: string;
  claim?: string;
  verdict?: Verdict;
};

/** The last overrule, or the last decision on a pause. A result itself says who approved its answer. */
export const lastDecisionIn = (trace: readonly TraceEntry[]) =>
  trace.findLast(
    (entry): entry is DecisionEntry =>
      ["overruled", "rejected"].includes(entry.type) ||
      (entry.type === "approved" && !entry.version),
  );

const TURNS = ["paused", "approved", "finished"];

/** When the run paused, if it still waits. This tells one pause from the next. */
export function pausedAt(trace: readonly TraceEntry[]): string | undefined {
  const turn = trace.findLast(({ type }) => TURNS.includes(type));
  return turn?.type === "paused" ? turn.at : undefined;
}
