import { z } from "zod";
import { defineCall } from "./define.ts";
import { LIMITS } from "./limits.ts";
import { Passage } from "./passages.ts";

/** The most that is kept of one call's output. It fits in one message, whatever its characters. */
export const TOOL_OUTPUT_CHARS = 100_000;

export const StoreToolOutput = defineCall(
  "internal.library.tool-output",
  "Keep what a tool returned as a snapshot, so that it can be cited. It joins no documents.",
  z.object({
    source: z.string().max(LIMITS.nameChars),
    text: z.string().min(1).max(TOOL_OUTPUT_CHARS),
  }),
  z.object({
    passages: z.array(Passage),
    whole: z.boolean().describe("False if the text has more passages than one reply holds"),
  }),
);
