// The process that reads one checklist. `checklists.ts` starts it.
import { parseQuestions } from "#checklists";
import { CotejoError } from "#runtime";
import type { Reading } from "./checklists.ts";

const MAX_QUESTIONS = 10_000;

function read(bytes: Buffer, name: string): Reading {
  try {
    const questions = parseQuestions(bytes, name);
    if (questions.length <= MAX_QUESTIONS) return { questions };
    return { refusal: `${name} has over ${MAX_QUESTIONS} questions. Split it into several files.` };
  } catch (error) {
    if (error instanceof CotejoError) return { refusal: error.message };
    throw error;
  }
}

process.once("message", ({ bytes, name }: { bytes: Buffer; name: string }) => {
  process.send?.(read(bytes, name));
});
