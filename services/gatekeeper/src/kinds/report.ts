// A report: an outline, a step for each of its questions and cells, and then the writing.
import type { BodyOf, Finding, Judged, ReportRequest } from "#contracts";
import { digest } from "#runtime";
import { languageOf } from "#search";
import { reportOf, withoutLostStatements } from "../report/composition.ts";
import { keptSteps, labelOf, reportStepEnded, startSteps, type Report } from "../report/outline.ts";
import { restingOn } from "../research/derived.ts";
import { overrule as overruleFinding } from "../research/overrule.ts";
import { outlineOf } from "../research/plan.ts";
import { NOTHING_CHECKED, takeQuestion } from "../research/question.ts";
import { appendTrail, end, newRun, type Admitted, type Context } from "../run/run.ts";
import type { Kind } from "./kind.ts";
import { ANSWERS_A_QUESTION, closingOf, decisionsOf } from "./shared-by-questions.ts";
import { HAS_STEPS, startingOf } from "./step.ts";

export interface ReportRun extends Report {
  readonly kind: "report";
}

export function newReport(
  given: Omit<Admitted, "request" | "parent"> & Pick<Report, "remembers">,
  { outline, outlineOnly, question = outline?.title ?? "", ...settings }: ReportRequest,
  now: number,
): ReportRun {
  const limits = { ...settings.limits, reviewSeconds: undefined };
  return {
    ...newRun({ ...given, request: { ...settings, question } }, languageOf(question), now),
    kind: "report",
    identity: digest([question, outline, outlineOnly, { ...settings, limits }]),
    outline,
    outlineOnly,
    revisions: 0,
  };
}

type Round = BodyOf<typeof Judged>;

function withWriting(run: ReportRun, { findings, draft }: Round, now: number): ReportRun {
  const { checked = NOTHING_CHECKED } = run;
  const premises = keptSteps(run).flatMap((step) => step.findings);
  const derived = findings.map((finding, index): Finding => {
    const under = premises.filter(({ id = "" }) => finding.from?.includes(id));
    return { ...restingOn(finding, under), id: `f${checked.ids + index + 1}` };
  });
  const idsOf = (pointers: readonly (string | number)[]) =>
    pointers.flatMap((pointer) =>
      typeof pointer === "string" ? pointer : (derived[pointer]?.id ?? []),
    );
  const passed = derived.filter(
    ({ verdict, evidence }) => verdict === "supported" && evidence.length > 0,
  );
  return appendTrail(
    {
      ...run,
      checked: {
        ...checked,
        ids: checked.ids + derived.length,
        passed,
        rejected: [...checked.rejected, ...derived.filter((one) => !passed.includes(one))],
      },
      arrangement: draft && {
        summary: idsOf(draft.summary),
        sections: draft.sections.map((one) => ({ ...one, sentences: idsOf(one.sentences) })),
      },
    },
    ...derived.map(
      ({ id: finding, claim, verdict, reason }) =>
        ({ at: now, type: "verdict", finding, claim, verdict, reason }) as const,
    ),
  );
}

/** The first round brings the outline, and the second the writing. */
function judged(before: ReportRun, { verdicts }: { verdicts: Round }, context: Context): ReportRun {
  if (before.result || before.ending || verdicts.round !== before.round) return before;
  const { checked = NOTHING_CHECKED } = before;
  const { planned, interruption } = verdicts;
  const prompts = [...new Set([...checked.prompts, ...verdicts.prompts])];
  const run = { ...before, round: before.round + 1, checked: { ...checked, prompts } };
  const done = { cause: "done", answered: true } as const;
  if (!planned) return end(withWriting(run, verdicts, context.now), interruption ?? done);
  if (run.outlineOnly) return end({ ...run, outline: planned.outline }, done);
  return startSteps(run, planned.outline, planned.documents, context);
}

function overrule(run: ReportRun, ruling: Parameters<typeof overruleFinding>[1], context: Context) {
  const ruled = overruleFinding(run, ruling, context);
  return ruled === run || !ruled.result
    ? run
    : { ...ruled, result: withoutLostStatements(ruled.result) };
}

const kind: Kind<ReportRun> = {
  ...ANSWERS_A_QUESTION,
  ...HAS_STEPS,
  // The cells of a column ask the same question, each of its own document.
  detailsOf: (run) => ({
    plan: run.steps?.map((step) => ({ ...outlineOf(step), question: labelOf(run, step) })),
  }),
  identityOf: ({ identity }) => identity,
  requestOf: () => undefined,
  answerOf: reportOf,
  afterResult: (run) => ({ ...run, checked: undefined, steps: undefined, arrangement: undefined }),
  announce: (run) => (run.result ? [...decisionsOf(run), ...closingOf(run)] : startingOf(run)),
};

export const report = {
  ...kind,
  rules: { takeQuestion, judged, childEnded: reportStepEnded, overrule },
};
