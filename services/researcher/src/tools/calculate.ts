import { z } from "zod";
import { evaluate, FUNCTION_NAMES } from "#search";
import { READS_TENANT, type Tool } from "./tool.ts";

/** This also bounds the time and the depth of an evaluation. */
const MAX_CHARS = 1_000;

/** In Spanish, this is a whole number. */
const POINT_OR_THOUSANDS = /(?<![\d.])[1-9]\d{0,2}\.\d{3}(?![\d.])/;

const Input = z.object({ expression: z.string().trim().min(1).max(MAX_CHARS) });

export const calculate: Tool<typeof Input> = {
  name: "calculate",
  description:
    `Works out arithmetic, such as (1250.5 - 980) * 15%, with ^ and ${FUNCTION_NAMES}. Use it ` +
    "instead of reckoning. To state the result, submit its inputs as findings, and a conclusion.",
  input: Input,
  // It reaches nothing, but a tool that stays within the run is neither leased nor counted.
  effects: READS_TENANT,
  async run({ expression }) {
    const output = `<output>${evaluate(expression)}</output>`;
    const doubtful = POINT_OR_THOUSANDS.exec(expression)?.[0];
    if (!doubtful) return output;
    return `${output}\nThe point in ${doubtful} was read as a decimal point. If it marks thousands, this result is wrong: send ${doubtful.replace(".", "")}.`;
  },
};
