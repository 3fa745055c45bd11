import type { Assignment, Briefing } from "#contracts";
import { clip, escapeTags, oneLine } from "#runtime";

const REMINDERS = 8;
const REMINDER_CHARS = 500;

export const tagged = (tag: string, text: string) => `<${tag}>${escapeTags(text)}</${tag}>`;

/** Nothing, for an empty list. */
export const listed = (lead: string, tag: string, lines: readonly string[]) =>
  lines.length === 0
    ? ""
    : `${lead}\n${tagged(tag, `\n${lines.map((line) => `- ${oneLine(line)}\n`).join("")}`)}`;

export const joined = (...sections: (string | false | undefined)[]) =>
  sections.filter(Boolean).join("\n");

/** What is asked, and how. It ends the first message of each conversation, where it weighs most. */
export function goalOf(assignment: Assignment, briefing: Briefing | undefined): string {
  const { question, parent, earlier, established, answerType, choices = [] } = assignment;
  const texts = (reminders: Briefing["lessons"] = []) =>
    reminders.slice(0, REMINDERS).map(({ content }) => clip(content, REMINDER_CHARS));
  return joined(
    listed("Unverified notes from earlier failures:", "lessons", texts(briefing?.lessons)),
    listed(
      "The user's wishes for the wording and language of claims. They are no evidence. Where two disagree, follow the first.",
      "preferences",
      texts(briefing?.preferences),
    ),
    earlier &&
      `The question follows on from ${tagged("earlier_question", earlier.question)}\n` +
        "Answer the new one. Submit an earlier finding again if the answer needs it.",
    parent &&
      `The question is one step towards ${tagged("main_question", parent.question)}\n` +
        "Answer only the step, in the language of the main question.",
    established.length > 0 &&
      "The established findings are already in the answer: do not submit them again. Submit " +
        "only the conclusions that join them into a direct answer. If they " +
        "answer as they are, submit no findings, with state answered.",
    listed("The short answer must be among these:", "choices", choices),
    answerType && `The short answer is of the type ${answerType}.`,
    tagged("question", question),
  );
}
