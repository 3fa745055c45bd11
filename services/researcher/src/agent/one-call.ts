// A call in which the model must use one tool. Its reply is stored, and so is never paid for twice.
import type { z } from "zod";
import type { Settlement } from "#contracts";
import type { LeaseClient, Model, Reply } from "#model";
import { escapeTags, messageOf, parseInput } from "#runtime";
import { describeTool, type ToolSchema } from "../tools/tool.ts";

/** A reply that fails its schema, or is cut off, is sent back once. */
const ATTEMPTS = 2;

/** What is stored of a round's replies, beside what was made of the last. */
export interface Attempts {
  readonly round: number;
  readonly attempts: number;
  /** Why the last reply could not be used. */
  readonly fault?: string | undefined;
  /** The last reply ran out of room. */
  readonly cutOff?: true;
  /** To send again, if a crash came between storing the reply and settling its lease. */
  readonly settlement?: Settlement | undefined;
}

export interface Caller<Outcome> {
  readonly model: Model;
  readonly leases: LeaseClient;
  readonly round: number;
  readonly stored: (Outcome & Attempts) | undefined;
  readonly save: (record: Outcome & Attempts) => Promise<unknown>;
}

export interface Wanted<Input extends z.ZodObject> {
  readonly system: string;
  /** `window` is how many tokens the model holds. */
  readonly message: (window: number) => string | Promise<string>;
  readonly tool: ToolSchema<Input>;
  /** Thinking counts as output, and can use all of it before the call begins. */
  readonly outputTokens: { readonly usual: number; readonly afterCutOff: number };
}

/** `accept` returns a text to send a call back. If no reply will do, the outcome is `otherwise`. */
export async function callOnce<Input extends z.ZodObject, Outcome extends object>(
  { model, leases, round, stored, save }: Caller<Outcome>,
  { system, message, tool, outputTokens }: Wanted<Input>,
  accept: (input: z.output<Input>) => NoInfer<Outcome> | string,
  otherwise: NoInfer<Outcome>,
): Promise<Outcome & Attempts> {
  let last: Outcome & Attempts =
    stored?.round === round ? stored : { ...otherwise, round, attempts: 0 };
  if (last.settlement) await leases.settle(last.settlement);

  function read({ content, stopReason }: Reply): Outcome | string {
    const call = content.find((block) => block.type === "tool_use");
    if (stopReason !== "tool_use" || call?.name !== tool.name)
      return `Call ${tool.name}, once and briefly.`;
    try {
      return accept(parseInput(tool.input, call.input, "input"));
    } catch (error) {
      return messageOf(error);
    }
  }

  while (last.attempts === 0 || (last.fault && last.attempts < ATTEMPTS)) {
    leases.report("plan", `asking ${model.nameFor("plan")} to call ${tool.name}`);
    const { fault, attempts, cutOff } = last;
    const window = await model.contextTokens(leases, "plan");
    const correction = fault ? `\nYour last reply could not be used. ${escapeTags(fault)}` : "";
    const content = (await message(window)) + correction;
    await model.call(
      leases,
      { system, tools: [describeTool(tool)], messages: [{ role: "user", content }] },
      {
        purpose: "plan",
        maxOutputTokens: cutOff
          ? Math.min(outputTokens.afterCutOff, Math.floor(window / 2))
          : Math.min(outputTokens.usual, Math.floor(window / 4)),
        effort: "medium",
        async record(reply) {
          const outcome = read(reply);
          last = {
            ...(typeof outcome === "string" ? { ...otherwise, fault: outcome } : outcome),
            round,
            attempts: attempts + 1,
            settlement: reply.settlement,
            ...(reply.stopReason === "max_tokens" && { cutOff: true }),
          };
          await save(last);
        },
      },
    );
  }
  return last;
}
