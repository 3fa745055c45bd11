// What is kept of an approved answer, and the result that it makes for a later run.
import { yesOrNo, type ApprovedAnswer, type Result } from "#contracts";
import { digest } from "#runtime";
import { appendTrail, end, type Context } from "../run/run.ts";
import { asApproved, basisOf } from "./approval.ts";
import { questionKeyOf } from "./question-key.ts";
import { usesMemory, type Question } from "./question.ts";

/** One that was withdrawn keeps only its revision, so that a repeated write cannot bring it back. */
export interface StoredAnswer {
  readonly tenant: string;
  readonly id: string;
  /** A later one replaces an earlier one. */
  readonly revision: number;
  readonly answer?: ApprovedAnswer | undefined;
  readonly key?: string | undefined;
  /** Who asked, and within what limits. Absent if it was imported. */
  readonly asker?: Pick<Question["request"], "user" | "limitedTo"> | undefined;
  /** With no quote to go by, it serves runs over much the same documents as these. */
  readonly documents?: readonly string[] | undefined;
}

/** A cell of a grid is about its document alone. */
export function answerKeyOf(question: string, document?: string): string | undefined {
  const key = questionKeyOf(question);
  return key && digest([key, document]);
}

/** A step's question is a model's, and a follow-up's depends on the one before it. */
export const answerKeyOfRun = (run: Question) =>
  usesMemory(run) && !run.parent && !run.request.follows
    ? answerKeyOf(run.request.question, run.row?.document)
    : undefined;

/** An accepted "not stated" is not kept: any new sentence could end it. */
export function keptAnswerOf(run: Question, result: Result): StoredAnswer {
  const { tenant, id, finishedAt = 0, amendments = 0, decided } = run;
  const { question, short, approval, status } = result;
  const stored = { tenant, id, revision: finishedAt + amendments };
  const key = answerKeyOfRun(run);
  if (!key || !approval || status !== "complete") return stored;
  const findings = basisOf(result);
  const answer = { id, question, document: run.row?.document, short, findings, approval };
  return {
    ...stored,
    key,
    answer,
    asker: { user: run.request.user, limitedTo: run.request.limitedTo },
    documents: findings.length > 0 ? undefined : decided?.documents,
  };
}

/** The answer in the form that a request allows, if it has one. */
export function inFormOf({ choices }: Question["request"], answer: ApprovedAnswer) {
  const { short } = answer;
  if (!choices) return answer;
  const plain = (text: string) => yesOrNo(text) ?? text.toLowerCase();
  const value = choices.find((choice) => plain(choice) === plain(short?.value ?? ""));
  return short && value ? { ...answer, short: { ...short, value } } : undefined;
}

export function giveApproved<R extends Question>(
  run: R,
  { fence, answer }: { fence: number; answer: ApprovedAnswer },
  { now }: Context,
): R {
  if (run.fence !== fence || run.result) return run;
  const { id, question, short, findings, approval } = answer;
  const result = asApproved(
    { question: run.request.question, short, findings, rejected: [], gaps: [] },
    { ...approval, from: { id, question } },
  );
  const reason = `the answer ${id}, which ${approval.by} approved`;
  return end(appendTrail(run, { at: now, type: "reused", reason }), { cause: "reused", result });
}
