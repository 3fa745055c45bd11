// A call in which the model must use one tool. Its reply is stored, and so is never paid for twice.
import { z } from "zod";
import type { Settlement } from "#contracts";
import { Interrupted, type LeaseClient, type Model, type Reply } from "#model";
import { escapeTags, messageOf, parseInput, retryOnOutage } from "#runtime";
import { keyOf, type Collection } from "#store";

/** A reply that fails its schema, or is cut off, is sent back once. */
const ATTEMPTS = 2;

export interface StoredReply {
  readonly round: number;
  readonly attempts: number;
  /** The tool's input as JSON, or else why the reply could not be used. */
  readonly json?: string | undefined;
  readonly fault?: string | undefined;
  /** To send again, if a crash came between storing the reply and settling its lease. */
  readonly settlement?: Settlement | undefined;
}

export interface Caller {
  readonly model: Model;
  readonly leases: LeaseClient;
  readonly replies: Collection<StoredReply>;
  readonly round: number;
}

interface Wanted<Input extends z.ZodType> {
  readonly system: string;
  readonly message: string;
  readonly tool: { readonly name: string; readonly description: string; readonly input: Input };
  readonly outputTokens: number;
}

export async function callOnce<Input extends z.ZodType>(
  { model, leases, replies, round }: Caller,
  { system, message, tool: { input, ...tool }, outputTokens }: Wanted<Input>,
): Promise<z.output<Input>> {
  const { job } = leases;
  const key = keyOf(job.tenant, job.runId);
  const stored = await replies.get(key);
  let last: StoredReply = stored?.round === round ? stored : { round, attempts: 0 };
  if (last.settlement) await leases.settle(last.settlement);

  function read({ content, stopReason }: Reply): Pick<StoredReply, "json" | "fault"> {
    const call = content.find((block) => block.type === "tool_use");
    if (stopReason !== "tool_use" || call?.name !== tool.name)
      return { fault: `Call ${tool.name}, once and briefly.` };
    try {
      parseInput(input, call.input, "input");
      return { json: JSON.stringify(call.input) };
    } catch (error) {
      return { fault: messageOf(error) };
    }
  }

  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, { io: "input" });
  const tools = [{ ...tool, input_schema: { ...schema, type: "object" as const } }];
  while (last.json === undefined && last.attempts < ATTEMPTS) {
    leases.report("plan", `asking ${model.nameFor("plan")} to call ${tool.name}`);
    const { fault, attempts } = last;
    const correction = fault ? `\nYour last reply could not be used. ${escapeTags(fault)}` : "";
    const window = await model.contextTokens(leases, "plan");
    await model.call(
      leases,
      { system, tools, messages: [{ role: "user", content: message + correction }] },
      {
        purpose: "plan",
        // Thinking counts as output, and may have used all of it.
        maxOutputTokens: Math.min(outputTokens * (attempts + 1), Math.floor(window / 2)),
        effort: "medium",
        async record(reply) {
          last = { ...read(reply), round, attempts: attempts + 1, settlement: reply.settlement };
          await retryOnOutage(() => replies.replace(key, last), job);
        },
      },
    );
  }
  if (last.json !== undefined) return input.parse(JSON.parse(last.json));
  throw new Interrupted("failed", `The model did not use ${tool.name} properly. ${last.fault}`);
}
