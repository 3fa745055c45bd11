import { StoreLesson, type Finding } from "#contracts";
import { clip, CotejoError, escapeTags } from "#runtime";
import type { Checkpoint } from "../state/checkpoints.ts";
import { withNotices } from "../state/conversation.ts";
import { evidenceOf, idsOf, type Notes } from "../state/notebook.ts";
import type { Agent } from "./agent.ts";
import { lessonFromRejection } from "./lessons.ts";

const REJECTED_CHARS = 600;
/** A run does not wait long for what only later runs need. */
const LESSON_TIMEOUT_MS = 2_000;

export function describeRejected(notes: Notes, rejected: readonly Finding[]): string {
  if (rejected.length === 0) return "";
  const reasons = rejected.map(({ claim, verdict, reason, evidence }) => {
    // Unlabelled, a small model takes the reason for the thing to quote.
    const text = escapeTags(`Your claim: ${clip(claim, REJECTED_CHARS)}\nThe problem: ${reason}`);
    const cites = idsOf(notes, evidence).join(" ");
    return `<rejected verdict="${verdict}" cites="${cites}">\n${text}\n</rejected>`;
  });
  return (
    `The critic rejected these findings, and kept the others.\n${reasons.join("\n")}\n` +
    "Submit corrected findings, with quotes copied from the passages, and leave out any that they do not prove." +
    (rejected.some(({ from }) => from) ? " Give again any conclusion that still holds." : "")
  );
}

/** Opens the next round, with the critic's reasons and their lessons if it rejected anything. */
export async function nextRound(agent: Agent, state: Checkpoint): Promise<Checkpoint> {
  const { round, rejected, question, parent } = agent.assignment;
  const fresh: Checkpoint = {
    ...state,
    round,
    claims: [],
    conclusions: undefined,
    reportedEvidence: evidenceOf({ ...state, claims: [] }),
    misfires: 0,
    malformed: 0,
    answered: undefined,
    interruption: undefined,
  };
  // With no conversation yet, what was rejected is the work of a plan's steps.
  if (rejected.length === 0 || state.history.length === 0) return fresh;
  const asked = parent?.question ?? question;
  const lessons = rejected
    .filter(({ from }) => !from)
    .flatMap((finding) => lessonFromRejection(finding, asked) ?? []);
  return learn(agent, withNotices(fresh, describeRejected(state, rejected)), lessons);
}

/** Tells the model each lesson that is new to the run, and stores it for runs like this one. */
export async function learn(
  { bus, assignment, leases }: Agent,
  state: Checkpoint,
  lessons: readonly string[],
): Promise<Checkpoint> {
  const told = (lesson: string) => `Lesson: ${lesson}`;
  const added = [...new Set(lessons)].filter((lesson) => !state.standing.includes(told(lesson)));
  if (added.length === 0) return state;

  const { memory, user, parent } = assignment;
  // A step's own question is a model's words.
  const { id: runId, question } = parent ?? { id: leases.job.runId, question: assignment.question };
  const store = (lesson: string) =>
    bus
      .call(StoreLesson, leases.job.tenant, { runId, user, question, lesson }, LESSON_TIMEOUT_MS)
      .catch((error: unknown) => {
        if (!(error instanceof CotejoError)) throw error;
        leases.report("lesson", `not stored: ${error.message}`);
      });
  if (memory) await Promise.all(added.map(store));
  const standing = [...state.standing, ...added.map(told)];
  return withNotices({ ...state, standing }, ...added.map(told));
}
