import { z } from "zod";
import type { Job } from "#bus";
import type { Effects } from "#contracts";
import type { Prompt, ToolUse } from "#model";
import type { Sources } from "../sources/sources.ts";
import type { Notebook } from "../state/notebook.ts";

export interface ToolContext {
  readonly job: Job;
  readonly sources: Sources;
  readonly notebook: Notebook;
  readonly maxFindings: number;
  /** The text of each passage that the conversation holds, by id. */
  readonly inView: ReadonlyMap<string, string>;
}

/** A tool that declares no `effects` needs a person's approval for each call. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> extends Omit<
  ToolUse,
  "input" | "risky"
> {
  readonly description: string;
  readonly input: Input;
  /** What the model is shown in place of `input`, for a tool that brings its own JSON Schema. */
  readonly jsonSchema?: Readonly<Record<string, unknown>> | undefined;
  /** Whether it has passages of its own to give, so that a run needs no documents. */
  readonly source?: boolean | undefined;
  /**
   * The result is fitted to the context afterwards, so it may be of any length. Throws an
   * `agentFailure` that tells the model how to correct its call.
   */
  run(input: z.output<Input>, context: ToolContext): Promise<string>;
}

export const defineTool = <Input extends z.ZodObject>(tool: Tool<Input>) => tool;

/** For a tool that touches only the run's own state, and so needs no lease. */
export const WITHIN_RUN: Effects = { destructive: false, reach: "run", reversible: true };

export const READS_TENANT: Effects = { destructive: false, reach: "tenant", reversible: true };

export const DocumentName = z.string().trim().describe("A document's name");

/** Takes null for absent without showing it in the schema, which a small model must read. */
export const optional = <Value extends z.ZodType>(value: Value) =>
  z.preprocess((given) => given ?? undefined, value.optional()).optional();

/** Also takes `3`, `P3` and `[p3]`. */
export const PassageId = z
  .preprocess(
    (id) => (typeof id === "number" ? String(id) : id),
    z.string().overwrite((id) => id.trim().replace(/^\W*(?:passage\W*)?p?(\d+)\W*$/i, "p$1")),
  )
  .describe("An id, such as p3");

export type ToolSchema<Input extends z.ZodObject = z.ZodObject> = Pick<
  Tool<Input>,
  "name" | "description" | "input" | "jsonSchema"
>;

type Description = NonNullable<Prompt["tools"]>[number];
const descriptions = new WeakMap<ToolSchema, Description>();

export function describeTool(tool: ToolSchema): Description {
  const known = descriptions.get(tool);
  if (known) return known;
  const { $schema: _dialect, ...schema } =
    tool.jsonSchema ?? z.toJSONSchema(tool.input, { io: "input" });
  const { name, description } = tool;
  descriptions.set(tool, { name, description, input_schema: { ...schema, type: "object" } });
  return describeTool(tool);
}
