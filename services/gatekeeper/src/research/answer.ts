// The answer to a question: its status, its text and its gaps, from the findings that passed.
import {
  citations,
  jsonBytes,
  LIMITS,
  type Finding,
  type Gap,
  type Result,
  type Status,
} from "#contracts";
import { plainText } from "#exports";
import { clip, plural } from "#runtime";
import { languageOf } from "#search";
import type { Ending } from "../run/run.ts";
import { confidenceOf } from "./confidence.ts";
import { withoutFallen } from "./derived.ts";
import { establishedBy } from "./findings.ts";
import { outlineOf } from "./plan.ts";
import { NOTHING_CHECKED, type Checked, type PlannedStep, type Question } from "./question.ts";
import { shortAfterOverrule, shortOf } from "./short-answer.ts";

/**
 * Below this probability of answering, findings are beside the point and are left out. It takes
 * less when the researcher itself says that it found no answer.
 */
const IRRELEVANT = { usually: 0.05, unanswered: 0.15 };

const ABRIDGED_BYTES = 0.9 * LIMITS.messageBytes;

const NO_ANSWER = {
  en: {
    absent: "The documents do not answer this question.",
    unread: "The documents that could be read do not answer this question.",
    stopped: "The run ended before it had a checked answer.",
  },
  es: {
    absent: "Los documentos no responden a esta pregunta.",
    unread: "Los documentos que se pudieron leer no responden a esta pregunta.",
    stopped: "La ejecución terminó antes de tener una respuesta comprobada.",
  },
};

export function answerOf(run: Question, ending: Ending) {
  const prompts = [...(run.checked?.prompts ?? [])];
  if (ending.cause !== "reused") return { ...answerFromFindings(run, ending), prompts };
  const {
    id: _id,
    ref: _ref,
    question: _question,
    mode: _mode,
    version: _version,
    ...answer
  } = ending.result;
  return { ...answer, prompts };
}

function answerFromFindings(run: Question, ending: Ending) {
  const { steps = [], checked = NOTHING_CHECKED, limits } = run;
  const mode = run.mode ?? run.request.mode ?? "extractive";
  const { strategy = run.request.strategy, retrieval } = checked;
  const passed = [...checked.passed, ...establishedBy(steps, limits.findings, checked.passed)];

  const relevance = checked.answers ?? 1;
  const unanswered = ending.cause === "done" && !ending.answered;
  // Each step's findings were weighed against its own question.
  const irrelevant = relevance < IRRELEVANT[unanswered ? "unanswered" : "usually"];
  // Local mode's findings are only the quotes for its value, and answer nothing without it.
  const undecided = mode === "local" && !checked.short?.value;
  const beside = irrelevant || undecided ? checked.passed : [];
  const language = languageOf(run.request.question);
  // There may have been no room for a premise.
  const { findings, fallen } = withoutFallen(
    passed.filter((one) => !beside.includes(one)),
    language,
  );
  // A tree expects dead ends. A plan needs each of its steps, or one that took its place.
  const open = steps.filter((step) => !isAnswered(step, steps));
  const conflicts = conflictsOver(findings, checked.conflicts);
  const unread = [
    ...checked.gaps,
    ...steps.flatMap((step) => step.gaps.filter(({ source }) => source)),
  ];
  const short =
    ending.cause === "done" && checked.short
      ? shortOf(
          checked.short,
          { findings, conflicts, gaps: unread, retrieval },
          run.request.question,
        )
      : undefined;
  const answers =
    relevance >= 0.5 &&
    short?.value !== null &&
    checked.toRevise.length === 0 &&
    (strategy === "tree" || open.length === 0);
  const status = statusOf(ending, findings.length > 0, answers, open);

  const gaps = [
    ...("reason" in ending ? [{ reason: ending.reason }] : []),
    ...(status === "complete" ? [] : open.map(gapOf)),
    ...unread,
  ];
  if (ending.cause === "done" && ending.answered && status === "partial" && open.length === 0) {
    const reason =
      checked.toRevise.length > 0
        ? `The critic did not pass ${plural(checked.toRevise.length, "finding")}.`
        : "The findings touch on the question, but may not answer it.";
    gaps.unshift({ reason });
  }
  const stopped = ending.cause !== "done" || status !== "insufficient_evidence";
  const whyNot = stopped ? "stopped" : gaps.some((g) => g.source) ? "unread" : "absent";
  const rejected = [...fallen, ...checked.rejected];
  return {
    status,
    ...(short && { short }),
    answer: findings.length > 0 ? textOf(findings) : NO_ANSWER[language][whyNot],
    findings,
    rejected: [
      ...beside.map((f) => ({ ...f, reason: "The source says so, but it is not what was asked." })),
      ...rejected,
    ].slice(0, limits.findings),
    ...(conflicts && { conflicts }),
    gaps: [...new Map(gaps.map((gap) => [JSON.stringify(gap), gap])).values()].slice(
      0,
      LIMITS.gapsPerRun,
    ),
    confidence: confidenceOf({ status, mode, short, retrieval, findings, rejected, conflicts }),
    ...(retrieval && { retrieval }),
    ...(strategy && mode === "agent" && { strategy }),
    ...(steps.length > 0 && { plan: steps.map(outlineOf) }),
  };
}

const isAnswered = ({ id, status }: PlannedStep, steps: readonly PlannedStep[]): boolean =>
  status === "complete" || steps.some((next) => next.after === id && isAnswered(next, steps));

const gapOf = ({ question, status, gaps }: PlannedStep): Gap => ({
  reason: clip(
    `The step "${clip(question, 200)}" ended ${status}. ${gaps[0]?.reason ?? ""}`.trim(),
    LIMITS.reasonChars,
  ),
});

function conflictsOver(findings: readonly Finding[], all: Checked["conflicts"] = []) {
  const standing = all.filter(({ claim }) => findings.some((finding) => finding.claim === claim));
  return standing.length > 0 ? standing : undefined;
}

/** A result after a person has moved a finding. That can take from an answer, but cannot complete it. */
export function withFindings(result: Result, passed: Finding[], failed: Finding[]): Result {
  const { findings, fallen } = withoutFallen(passed, languageOf(result.question));
  const rejected = [...failed, ...fallen];
  const judgedOnEvidence = ["complete", "partial", "insufficient_evidence"].includes(result.status);
  const short = result.short && shortAfterOverrule(result.short, findings);
  const whole = result.status === "complete" && findings.length >= result.findings.length;
  const onEvidence =
    findings.length === 0 ? "insufficient_evidence" : whole ? "complete" : "partial";
  const status = judgedOnEvidence ? onEvidence : result.status;
  const conflicts = conflictsOver(findings, result.conflicts);
  return {
    ...result,
    status,
    ...(short && { short }),
    findings,
    rejected,
    answer: findings.length > 0 ? textOf(findings) : NO_ANSWER[languageOf(result.question)].absent,
    conflicts,
    confidence: confidenceOf({
      ...result,
      status,
      mode: result.runMode ?? result.mode,
      short,
      findings,
      rejected,
      conflicts,
    }),
  };
}

/** The first findings, with the answer that they make and a gap that says where the rest are. */
export function abridge(result: Result): Result {
  const { findings, rejected } = result;
  for (let kept = findings.length + rejected.length; ; kept = Math.floor(kept * 0.8)) {
    const first = findings.slice(0, kept);
    const reason =
      `This message has room for ${first.length} of the ${plural(findings.length, "finding")} ` +
      "that passed. api.result has the whole result.";
    const abridged = {
      ...result,
      answer: first.length > 0 ? textOf(first) : clip(result.answer, LIMITS.claimChars),
      findings: first,
      rejected: rejected.slice(0, kept - first.length),
      conflicts: conflictsOver(first, result.conflicts),
      gaps: [...result.gaps, { reason }],
    };
    if (kept === 0 || jsonBytes(abridged) <= ABRIDGED_BYTES) return abridged;
  }
}

function statusOf(
  ending: Ending,
  found: boolean,
  answers: boolean,
  open: readonly PlannedStep[],
): Status {
  const ended = (status: Status) => open.some((step) => step.status === status);
  switch (ending.cause) {
    case "done":
      // A step that could not look has not shown that there is nothing to find.
      if (!found && ended("budget_exhausted")) return "budget_exhausted";
      if (!found && ended("failed")) return "failed";
      if (!found)
        return ended("partial") || ended("cancelled") ? "partial" : "insufficient_evidence";
      return ending.answered && answers ? "complete" : "partial";
    case "loop":
      // The model looked again and again, and there was nothing.
      return found ? "partial" : "insufficient_evidence";
    case "budget":
      return "budget_exhausted";
    case "cancelled":
      return "cancelled";
    case "dead_letter":
      return "failed";
    case "failed":
      return found ? "partial" : "failed";
    default:
      return "partial";
  }
}

export function textOf(findings: readonly Finding[]): string {
  const { numberOf } = citations(findings);
  const markers = new Map<string, string>();
  for (const { claim, evidence } of findings) {
    const own = [...new Set(evidence.map(numberOf))].map((number) => `[${number}]`).join("");
    markers.set(claim, (markers.get(claim) ?? "") + own);
  }
  // A source's own footnote marks must not pass for ours.
  return [...markers]
    .map(([claim, marks]) => `${plainText(claim).replace(/\[(\d+)\]/g, "($1)")} ${marks}`)
    .join(" ");
}
