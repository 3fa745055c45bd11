import { Option } from "commander";
import { z } from "zod";
import { Name, Question, RunAllowances, Usd } from "#contracts";
import { invalid, parseInput } from "#runtime";
import { readQuestions, type Row } from "./files/questions.ts";

const Dollars = z
  .string()
  .regex(/^\$?(\d+\.?\d*|\.\d+)$/, "must be dollars with a decimal point, such as 0.25")
  .transform((text) => Number(text.replace("$", "")))
  .pipe(Usd);

export const parseDollars = (text: string) => parseInput(Dollars, text, "budget");
export const parseId = (id: string) => parseInput(Name, id, "id");
export const parseCount = (text: string) =>
  parseInput(
    z
      .string()
      .regex(/^[1-9]\d{0,8}$/, `"${text}" is not a positive whole number`)
      .transform(Number),
    text,
    "number",
  );

const LIMIT_NAMES = Object.keys(RunAllowances.shape);

/** Adds one `NAME=VALUE` to a request's limits. A tool's calls are `toolCalls.TOOL=VALUE`. */
export function parseLimit(text: string, earlier: RunAllowances = {}): RunAllowances {
  const [, name, tool, written] = /^(\w+)(?:\.([^=]+))?=(.+)$/.exec(text) ?? [];
  if (!name || !written)
    throw invalid(`Invalid limit: "${text}" is not NAME=VALUE, such as seconds=60.`);
  if (name === "usd") throw invalid("Invalid limit: dollars are set with --budget.");
  if (!LIMIT_NAMES.includes(name))
    throw invalid(`Invalid limit: ${name} is not one of ${LIMIT_NAMES.join(", ")}.`);
  if (tool && name !== "toolCalls")
    throw invalid(`Invalid limit: only toolCalls takes a tool, as in toolCalls.${tool}=5.`);
  const value = /^[\d.]+$/.test(written) ? Number(written) : written;
  const entry = name === "toolCalls" ? { ...earlier.toolCalls, [tool ?? "*"]: value } : value;
  return parseInput(RunAllowances, { ...earlier, [name]: entry }, "limit");
}

export const docsOption = (verb: string, otherwise = "the whole library") =>
  new Option(
    "--docs <path>",
    `a file or folder to ${verb}; repeat for more (default: ${otherwise})`,
  ).argParser((path, earlier?: string[]) => [...(earlier ?? []), path]);

export const userOption = (description: string) =>
  new Option("--user <name>", description).argParser((name) => parseInput(Name, name, "user name"));

/** The one question on the command line, or those of the file that --questions names. */
export async function rowsOf(
  question: string | undefined,
  file: string | undefined,
): Promise<Row[]> {
  if (file === undefined) {
    if (question === undefined) throw invalid("Give a question, or a file with --questions.");
    return [parseInput(z.object({ question: Question }), { question }, "request")];
  }
  if (question !== undefined) throw invalid("Give a question or --questions, not both.");
  return readQuestions(file);
}

/** Commander says what is wrong with a command line. For the usual slips, this adds the cure. */
export function withUsageHint(message: string): string {
  const hint = /too many arguments for '(ask|search)'/.test(message)
    ? "Put the question in quotes, and repeat --docs for each path."
    : /too many arguments.*Expected [1-9]/.test(message)
      ? "Put text that has spaces in quotes."
      : /unknown command '\S+ .*\?'/.test(message) && 'To ask it, run: cotejo ask "QUESTION"';
  return hint ? `${message.trimEnd().replace(/\.?$/, ".")} ${hint}\n` : message;
}
