import { z } from "zod";

export const ReasonCodes = z
  .array(
    z.union([
      z.object({
        code: z.string().describe("Expect further values"),
        params: z.record(z.string(), z.string()),
      }),
      z.object({
        text: z.string().describe("Words that have no code, such as a model's or a person's"),
      }),
    ]),
  )
  .optional()
  .describe("The reason beside it, sentence by sentence. A run has them if asked `withCodes`");
