// The process that reads or fills one checklist. `checklists.ts` starts it.
import { fillQuestionnaire, parseQuestions } from "#checklists";
import { CotejoError } from "#runtime";
import type { Outcome, Task } from "./checklists.ts";

const MAX_QUESTIONS = 10_000;

function work({ bytes, name, fill }: Task): Outcome {
  try {
    if (fill) return { filled: fillQuestionnaire(bytes, name, fill.results, fill).bytes };
    const questions = parseQuestions(bytes, name);
    if (questions.length <= MAX_QUESTIONS) return { questions };
    return { refusal: `${name} has over ${MAX_QUESTIONS} questions. Split it into several files.` };
  } catch (error) {
    if (error instanceof CotejoError) return { refusal: error.message };
    throw error;
  }
}

process.once("message", (task: Task) => {
  process.send?.(work(task));
});
