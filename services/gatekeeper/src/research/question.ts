// The state of a run that a researcher works on, and what that researcher is told of it.
import {
  LIMITS,
  statementOf,
  type Assignment,
  type CheckedShort,
  type Claim,
  type Disagreement,
  type Finding,
  type Gap,
  type RunMode,
  type ResearchRequest,
  type Scope,
  type Searched,
  type SearchRecord,
  type Step,
  type Strategy,
} from "#contracts";
import { cycleLimit } from "../policy/cycle-limit.ts";
import { mayTake, park, take, type JobRequest } from "../run/jobs.ts";
import { accessOf, type BaseRun, type Context, type Limited } from "../run/run.ts";
import { establishedBy, isCorrectable } from "./findings.ts";

export interface Question extends BaseRun {
  readonly request: ResearchRequest & Limited;
  readonly parent?: (BaseRun["parent"] & { readonly question: string }) | undefined;
  /** For a follow-up. */
  readonly earlier?: Earlier | undefined;
  /** False when the tenant's policy has memory off. */
  readonly remembers?: boolean | undefined;
  /** Present in agent mode. The cycle limit is learned from such runs. */
  readonly strategy?: "loop" | undefined;
  readonly revisions: number;
  readonly steps?: readonly PlannedStep[] | undefined;
  /** What earlier rounds established. It moves into the result. */
  readonly checked?: Checked | undefined;
  /** Present while these are all that the run has read, so that a rerun can tell what is new. */
  readonly searches?: readonly SearchRecord[] | undefined;
  /** The last decision on its answer, and marks of the documents that were in scope then. */
  readonly decided?: {
    readonly mark: string;
    readonly version: number;
    readonly documents: readonly string[];
  };
  /** Another run with this key may have this run's answer. */
  readonly reuseKey?: string | undefined;
}

export interface Earlier {
  readonly question: string;
  readonly findings: readonly Claim[];
  readonly scope: Scope;
}

export interface PlannedStep extends Step {
  /** In place of the parent's documents. */
  readonly documentSets?: Scope;
  readonly gaps: readonly Gap[];
  readonly findings: readonly Finding[];
}

export interface Checked {
  /** How many ids its findings have been given. */
  readonly ids: number;
  readonly passed: readonly Finding[];
  readonly rejected: readonly Finding[];
  /** Rejected in the last round. */
  readonly toRevise: readonly Finding[];
  readonly gaps: readonly Gap[];
  readonly prompts: readonly string[];
  readonly retrieval?: Searched | undefined;
  readonly conflicts?: readonly Disagreement[] | undefined;
  readonly strategy?: Strategy | undefined;
  readonly basis?: string | undefined;
  readonly short?: CheckedShort | undefined;
  /** The probability that the passed findings answer the question, where a decider was asked. */
  readonly answers?: number | undefined;
}

export const NOTHING_CHECKED: Checked = {
  ids: 0,
  passed: [],
  rejected: [],
  toRevise: [],
  gaps: [],
  prompts: [],
};

export const usesMemory = ({ request, remembers }: Question) =>
  request.memory !== false && remembers !== false;

/** A follow-up that names no documents keeps those of the run that it goes on from. */
export const scopeOf = ({ request, earlier }: Question): Scope =>
  request.documentSets ?? earlier?.scope;

/** `history` holds the cycles of the tenant's latest agent runs. */
export function takeQuestion<R extends Question>(
  before: R,
  { history, ...asked }: JobRequest & { history: readonly number[] },
  context: Context,
): [R, Assignment | undefined] {
  if (!mayTake(before, asked)) return [before, undefined];
  // A run that has been paid for waits for a researcher that has a model.
  if (before.mode === "agent" && asked.defaultMode !== "agent")
    return [park(before, before, context), undefined];
  const { request, limits } = before;
  const taken = take(before, asked, context);
  const start = before.fence === 0 && {
    strategy: taken.mode === "agent" ? ("loop" as const) : undefined,
    limits: { ...limits, cycles: cycleLimit(limits.cycles, history, request.limits?.cycles) },
  };
  const run = { ...taken, ...start };
  return [run, assignmentOf(run, run.mode)];
}

function assignmentOf(run: Question, mode: RunMode): Assignment {
  const { request, limits, parent, earlier, steps = [], checked = NOTHING_CHECKED } = run;
  const established = establishedBy(steps, limits.findings);
  return {
    mode,
    fence: run.fence,
    round: run.round,
    question: request.question,
    scope: scopeOf(run),
    answerType: request.answerType,
    choices: request.choices,
    inBatch: (run.row ?? parent) !== undefined,
    web: request.web ?? false,
    user: request.user,
    access: accessOf(request),
    memory: usesMemory(run),
    strategy: request.strategy,
    report: run.kind === "report",
    rerun: request.rerunOf !== undefined && run.round === 0,
    parent: parent && { id: parent.id, question: parent.question },
    earlier: earlier && { question: earlier.question, findings: [...earlier.findings] },
    steps: steps.map(({ findings, gaps, ...step }) => ({
      ...step,
      claims: findings.map(({ claim }) => claim),
      // Everyone reads a plan, so its planner is told nothing that a private memory may have shaped.
      gaps: run.private ? [] : gaps.map(({ reason }) => reason),
    })),
    established,
    cycles: limits.cycles,
    maxFindings: limits.findings,
    passed: [...checked.passed, ...established].map(statementOf),
    passedQuotes: checked.passed
      .flatMap(({ evidence }) => evidence)
      .slice(0, LIMITS.quotesPerFinding),
    rejected: checked.toRevise.filter(isCorrectable),
  };
}
