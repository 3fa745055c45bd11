import { z } from "zod";
import { LIMITS, Question, type Assignment, type Proposal, type Step } from "#contracts";
import { clip, escapeTags, oneLine } from "#runtime";
import type { Agent } from "../agent/agent.ts";
import { callOnce, type Attempts, type Caller } from "../agent/one-call.ts";
import { describeLibrary, NAMED_DOCUMENTS } from "../context/library.ts";
import { PLAN_PROMPTS } from "../prompts/plan.ts";
import { overviewFor } from "../tools/browsing.ts";

export type Branching = keyof typeof PLAN_PROMPTS;

const OUTPUT_TOKENS = { usual: 2_048, afterCutOff: 8_192 };
const CLAIM_CHARS = 300;
/** Even in Spanish, this leaves over half of the window for the instructions and the reply. */
const CHARS_PER_TOKEN_OF_WINDOW = 1;
const NAMES_BYTES_PER_TOKEN = 0.3;

const BEAM = { firstLines: 3, width: 2, depth: 3 } as const;

/** A rejected claim shows a line that tempts the model to overreach, though less than a pass helps. */
const REJECTION_COST = 0.5;

const Plan = z.object({
  steps: z.array(
    z.object({
      question: Question,
      reason: z.string().default("").describe("Why this step is needed, in one sentence"),
      after: z
        .number()
        .nullish()
        .describe("The number of the step that it goes on from or replaces"),
    }),
  ),
  more: z.boolean().default(false).describe("Whether later steps depend on the answers to these"),
});

const SUBMIT_PLAN = {
  name: "submit_plan",
  description:
    "Starts these steps. Use it with no steps when nothing more is needed. Do not use it to answer.",
  input: Plan,
};

/** With no steps, the run goes on to its answer. */
interface NextSteps {
  readonly steps: NonNullable<Proposal["delegated"]>;
  readonly more: boolean;
}

/** What the planner decided in one round. */
export type PlanDecision = NextSteps & Attempts;

/** Asks the model for the next steps, unless `stored` has its answer. */
export function decideSteps(
  { assignment, model, leases, sources }: Agent,
  kind: Branching,
  record: Pick<Caller<NextSteps>, "stored" | "save">,
): Promise<PlanDecision> {
  async function message(window: number) {
    const overview = await overviewFor(sources, leases, { limit: NAMED_DOCUMENTS, wholeChars: 0 });
    const names = overview ? describeLibrary(overview, window * NAMES_BYTES_PER_TOKEN) : "";
    return `${names}\n${describe(assignment, kind, window)}`.trim();
  }
  return callOnce<typeof Plan, NextSteps>(
    { model, leases, round: assignment.round, ...record },
    { system: PLAN_PROMPTS[kind].text, message, tool: SUBMIT_PLAN, outputTokens: OUTPUT_TOKENS },
    (plan) => stepsIn(plan, assignment, kind),
    { steps: [], more: false },
  );
}

export function stepsAllowed({ steps }: Assignment, kind: Branching): number {
  const atOnce =
    kind === "plan" ? LIMITS.stepsAtOnce : steps.length === 0 ? BEAM.firstLines : BEAM.width;
  return Math.min(atOnce, LIMITS.stepsPerRun - steps.length);
}

function describe(assignment: Assignment, kind: Branching, window: number): string {
  const { question, steps, earlier } = assignment;
  const share = Math.floor((window * CHARS_PER_TOKEN_OF_WINDOW) / (steps.length + 1));
  const data = (lines: string[]) =>
    escapeTags(clip(lines.map((line) => clip(line, CLAIM_CHARS)).join("\n"), share));
  const beam = beamOf(steps);
  const shown = steps.map((step, index) => {
    const rank =
      kind === "tree" ? ` score="${scoreOf(step, steps)}" open="${beam.includes(step)}"` : "";
    const lines = [
      step.question,
      ...step.claims.map((c) => `Found: ${c}`),
      ...step.gaps.map((g) => `Missing: ${g}`),
    ];
    return `<step number="${index + 1}" status="${step.status}"${rank}>\n${data(lines)}\n</step>`;
  });
  return [
    ...(earlier
      ? [
          `<earlier>\n${data([earlier.question, ...earlier.findings.map((f) => f.claim)])}\n</earlier>`,
        ]
      : []),
    ...shown,
    `Submit at most ${stepsAllowed(assignment, kind)} steps.`,
    `<question>${escapeTags(question)}</question>`,
  ].join("\n");
}

/** Or else why the plan cannot be used. */
function stepsIn(
  plan: z.infer<typeof Plan>,
  assignment: Assignment,
  kind: Branching,
): NextSteps | string {
  const { steps: before } = assignment;
  const keyOf = ({ question }: { question: string }) => oneLine(question).toLowerCase();
  // A step that a provider or a tool failed may be asked again as it was. No other is worth repeating.
  const asked = before.filter(({ status }) => status !== "failed").map(keyOf);
  const fresh = [...new Map(plan.steps.map((step) => [keyOf(step), step])).values()]
    .filter((step) => !asked.includes(keyOf(step)))
    .map(({ question, reason, after }) => ({
      question: question.toWellFormed(),
      reason: clip(oneLine(reason), LIMITS.reasonChars),
      after: (
        before[(after ?? 0) - 1] ?? before.findLast((old) => keyOf(old) === keyOf({ question }))
      )?.id,
    }));
  const allowed = stepsAllowed(assignment, kind);
  const open = beamOf(before).map(({ id }) => id);
  if (
    kind === "tree" &&
    fresh.some(({ after }) => (after ? !open.includes(after) : open.length > 0))
  )
    return 'Go on only from steps marked open="true", and name one in after. If none is, leave after out.';
  // The steps that do not fit now get their turn when the plan is next revised.
  return { steps: fresh.slice(0, allowed), more: plan.more || fresh.length > allowed };
}

const lineTo = (step: Step, steps: readonly Step[]): Step[] => {
  const previous = steps.find(({ id }) => id === step.after);
  return previous ? [...lineTo(previous, steps), step] : [step];
};

/** Of the whole line of inquiry that ends in this step. */
const scoreOf = (step: Step, steps: readonly Step[]): number =>
  lineTo(step, steps).reduce(
    (score, { passed, rejected, status }) =>
      score + passed - REJECTION_COST * rejected + Number(status === "complete"),
    0,
  );

/**
 * The best steps to go on from. One that passed nothing is a dead end, so when the favourite's next
 * steps fail, the search falls back to a line that it had set aside.
 */
function beamOf(steps: readonly Step[]): Step[] {
  const isOpen = (step: Step) =>
    step.passed > 0 &&
    !steps.some(({ after }) => after === step.id) &&
    lineTo(step, steps).length < BEAM.depth;
  return steps
    .filter(isOpen)
    .toSorted((a, b) => scoreOf(b, steps) - scoreOf(a, steps))
    .slice(0, BEAM.width);
}
