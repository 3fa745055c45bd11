import { z } from "zod";
import { defineEvent } from "./define.ts";
import { Name } from "./subjects.ts";

export const Draft = defineEvent(
  "event.{id}.draft",
  "Part of a model's reply, as it is written. Nothing in it is checked, and it may be discarded.",
  z.object({
    id: Name,
    checked: z.literal(false),
    reply: Name.describe("The same for all the parts of one reply"),
    block: z.int().describe("Parts of the same block join into one text"),
    kind: z.enum(["text", "tool_call", "discarded"]),
    tool: z.string().optional().describe("Whose arguments the text is, as JSON"),
    text: z.string().describe("The next part, or why the whole reply was discarded"),
  }),
);
export type DraftPart = Omit<z.infer<typeof Draft.body>, "id" | "checked">;
