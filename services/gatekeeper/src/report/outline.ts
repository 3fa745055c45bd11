// A report's state, and how its outline becomes steps.
import type { Finding, Outline, ReportDraft, ReportNotes, Result, Scope } from "#contracts";
import { clip, digest } from "#runtime";
import { establishedBy } from "../research/findings.ts";
import { stepEnded } from "../research/plan.ts";
import type { PlannedStep, Question } from "../research/question.ts";
import { appendTrail, type BaseRun, type Context } from "../run/run.ts";
import { abandonHolds } from "../run/settle.ts";

const CLAIM_CHARS = 200;

export interface ReportStep extends PlannedStep {
  readonly section: number;
  readonly cell?: { readonly row: number; readonly column: number } | undefined;
  /** Its checked short answer, with any condition. */
  readonly value?: string | undefined;
  /** What it offered and why the critic turned that down, if nothing passed. */
  readonly failed?: string | undefined;
}

export interface Report extends Question {
  readonly outline?: Outline | undefined;
  readonly outlineOnly?: boolean | undefined;
  /** Of the request, which may have had no outline. */
  readonly identity: string;
  readonly steps?: readonly ReportStep[] | undefined;
  /** The writer's arrangement, in which each derived sentence has become the id of its finding. */
  readonly arrangement?: Omit<ReportDraft, "derived"> | undefined;
}

/** `documents` has the set of each row whose label names a document. */
export function startSteps<R extends Report>(
  before: R,
  outline: Outline,
  documents: readonly { label: string; set: string }[],
  context: Context,
): R {
  const run = abandonHolds(before, context);
  const wanted = outline.sections.flatMap(({ heading: reason, questions, table }, section) => [
    ...(table?.rows ?? []).flatMap((label, row) => {
      const set = documents.find((one) => one.label === label)?.set;
      const documentSets: Scope = set === undefined ? undefined : [set];
      return (table?.columns ?? []).map(({ question }, column) => ({
        question: documentSets ? question : `${label}: ${question}`,
        reason,
        section,
        documentSets,
        cell: { row, column },
      }));
    }),
    ...questions.map((question) => ({ question, reason, section })),
  ]);
  const prefix = `step-${digest([run.id, run.acceptedAt]).slice(0, 16)}`;
  const steps = wanted.map((step, index): ReportStep => ({
    ...step,
    id: `${prefix}-${index + 1}`,
    status: "running",
    passed: 0,
    rejected: 0,
    gaps: [],
    findings: [],
  }));
  const reason = `${steps.length} steps added, for ${outline.sections.length} sections`;
  return appendTrail(
    { ...run, outline, steps, stage: "delegating" },
    { at: context.now, type: "step", reason },
  );
}

/** A cell, and a short answer, keep only the findings that their value rests on. */
export function reportStepEnded<R extends Report>(
  parent: R,
  { child, result }: { child: BaseRun; result: Result },
  context: Context,
): R {
  const step = parent.steps?.find(({ id }) => id === child.id);
  if (step?.status !== "running") return parent;
  const { short, findings, rejected } = result;
  const value = (step.cell ?? parent.mode !== "agent") ? (short?.value ?? undefined) : undefined;
  const kept =
    value === undefined ? findings : findings.filter(({ id = "" }) => short?.findings.includes(id));
  const wrong = rejected.find(({ verdict }) => verdict !== "supported");
  const failed =
    kept.length === 0 && wrong ? `“${clip(wrong.claim, CLAIM_CHARS)}” ${wrong.reason}` : undefined;
  const own = {
    value: value && short?.condition ? `${value} (${short.condition})` : value,
    failed,
  };
  const run = stepEnded(parent, { child, result: { ...result, findings: kept } }, context);
  return {
    ...run,
    steps: run.steps?.map((one) => (one.id === step.id ? { ...one, ...own } : one)),
  };
}

/** The steps, with no more findings between them than the report may hold. */
export function keptSteps({ steps = [], limits }: Report): ReportStep[] {
  const kept = establishedBy(steps, limits.findings);
  // Two steps that found the same thing share one finding.
  const keyOf = ({ claim, evidence }: Finding) => `${claim} ${evidence[0]?.source}`;
  const byKey = new Map(kept.map((finding) => [keyOf(finding), finding]));
  return steps.map((step) => ({
    ...step,
    findings: step.findings.flatMap((finding) => byKey.get(keyOf(finding)) ?? []),
  }));
}

/** What a step asked, as a reader of the report would know it. */
export function labelOf({ outline }: Report, { section, cell, question }: ReportStep): string {
  const table = outline?.sections[section]?.table;
  return cell ? `${table?.rows[cell.row]}, ${table?.columns[cell.column]?.heading}` : question;
}

export function notesOf(run: Report): ReportNotes {
  const steps = keptSteps(run);
  const placeOf = ({ section, cell }: ReportStep) => ({ section, column: cell?.column });
  return {
    outline: run.outline,
    findings: steps.flatMap((step) =>
      step.findings.map(({ id = "", claim }) => ({
        ...placeOf(step),
        id,
        claim,
        statement: step.cell ? `${labelOf(run, step)}: ${claim}` : claim,
      })),
    ),
    holes: steps
      .filter(({ findings }) => findings.length === 0)
      .map((step) => ({
        ...placeOf(step),
        statement: `${labelOf(run, step)}: not known.`,
        rejected: step.failed !== undefined,
      })),
  };
}
