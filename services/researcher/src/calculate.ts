import { z } from "zod";
import { evaluate, FUNCTION_NAMES } from "./calculate-expression.ts";
import type { Tool } from "./tool.ts";

/** This also bounds the time and the depth of an evaluation. */
const MAX_CHARS = 1_000;

const Input = z.object({ expression: z.string().trim().min(1).max(MAX_CHARS) });

export const calculate: Tool<typeof Input> = {
  name: "calculate",
  description:
    `Works out arithmetic, such as (1250.5 - 980) * 15%, with ^ and ${FUNCTION_NAMES}. Use it ` +
    "instead of reckoning. The result cannot be cited: quote the passages with its inputs.",
  input: Input,
  // It reaches nothing, but a tool that stays within the run is neither leased nor counted.
  effects: { destructive: false, reach: "tenant", reversible: true },
  run: async ({ expression }) => `<output>${evaluate(expression)}</output>`,
};
