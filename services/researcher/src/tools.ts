import { z } from "zod";
import { LIMITS, type Claim, type Effects } from "#contracts";
import { agentFailure, type Prompt, type ToolUse } from "#model";
import { oneLine, unescapeTags } from "#runtime";
import { evidenceFor } from "./evidence.ts";
import type { Notebook } from "./notebook.ts";
import type { Sources } from "./sources.ts";

export const PASSAGES_PER_SEARCH = 6;
const MAX_GAPS = 5;

export interface ToolContext {
  readonly sources: Sources;
  readonly notebook: Notebook;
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
  /** Throws an `agentFailure` that tells the model how to correct its call. */
  run(input: z.output<Input>, context: ToolContext): Promise<string>;
}

export const defineTool = <Input extends z.ZodObject>(tool: Tool<Input>) => tool;

const READS_TENANT: Effects = { destructive: false, reach: "tenant", reversible: true };

export const Query = z.object({ query: z.string().trim().min(1).max(400) });
const PassageId = z.string().describe("A passage's id, such as p3");

export const search = defineTool({
  name: "search",
  description:
    "Finds passages in the user's documents. Use the words that the document would use, in its " +
    "language. Do not repeat a query: it gives the same passages.",
  input: Query,
  effects: READS_TENANT,
  async run({ query }, { sources, notebook }) {
    const { passages, gaps } = await sources.search(query, PASSAGES_PER_SEARCH);
    notebook.noteGaps(gaps);
    return notebook.show(passages) || "No passage has these words.";
  },
});

const read = defineTool({
  name: "read",
  description:
    "Shows the passages before and after one that you have seen. Use it when a passage is on the " +
    "subject but cut short, and not to look for a new subject.",
  input: z.object({ passage: PassageId }),
  effects: READS_TENANT,
  async run({ passage }, { sources, notebook }) {
    const span = notebook.passage(passage);
    if (!span)
      throw agentFailure(
        "There is no such passage. Use an id from a <passage> that you have seen.",
      );
    return notebook.show(await sources.read([span], 1, 2)) || "That source cannot be read further.";
  },
});

export const recall = defineTool({
  name: "recall",
  optional: true,
  description:
    "Finds what earlier runs established from these documents, with the passages to cite. " +
    "It knows nothing that is not in the documents.",
  input: Query,
  effects: READS_TENANT,
  async run({ query }, { sources, notebook }) {
    return (
      notebook.showRecalled(await sources.recall(query)) || "Nothing is remembered about this."
    );
  },
});

const Submission = z.object({
  findings: z
    .array(
      z.object({
        claim: z.string().trim().min(1).max(LIMITS.claimChars),
        evidence: z
          .array(z.object({ passage: PassageId, quote: z.string().max(LIMITS.quoteChars) }))
          .max(LIMITS.quotesPerFinding),
      }),
    )
    .max(LIMITS.findingsPerRun),
  state: z
    .enum(["answered", "not_answered", "continuing"])
    .default("answered")
    .describe(
      "answered: all your findings together answer the whole question. not_answered: the " +
        "documents answer only part of it, or none. continuing: keep these, and go on looking.",
    ),
  gaps: z
    .array(z.string().max(LIMITS.reasonChars))
    .max(MAX_GAPS)
    .default([])
    .describe("The parts of the question that the documents leave open"),
});

const submitFindings = defineTool({
  name: "submit_findings",
  description:
    "Sends findings to the critic. Findings are kept even if the run is cut short, so in a long " +
    "search submit each as you find it, with state continuing.",
  input: Submission,
  effects: { ...READS_TENANT, reach: "run" },
  async run({ findings, state, gaps }, { sources, notebook }) {
    const claims = await Promise.all(
      findings.map(async ({ claim, evidence }): Promise<Claim> => {
        const cited = evidence.map(async ({ passage, quote }) => {
          const span = notebook.passage(passage);
          return span ? [evidenceFor(span, await sources.textAt(span), unescapeTags(quote))] : [];
        });
        return {
          claim: oneLine(claim).toWellFormed(),
          evidence: (await Promise.all(cited)).flat(),
        };
      }),
    );
    const { notes } = notebook;
    // A claim that is sent again replaces its earlier version.
    const all = [...new Map([...notes.claims, ...claims].map((c) => [c.claim, c])).values()];
    if (all.length > LIMITS.findingsPerRun) {
      throw agentFailure(
        `A run holds at most ${LIMITS.findingsPerRun} findings. Submit fewer, and finish.`,
      );
    }
    notebook.notes = {
      ...notes,
      claims: all,
      gaps: gaps.map((reason) => ({ reason })),
      answered: state === "continuing" ? notes.answered : state === "answered",
    };
    return "Received.";
  },
});

export const TOOLS: readonly Tool[] = [search, read, recall, submitFindings];

type Description = NonNullable<Prompt["tools"]>[number];
const descriptions = new WeakMap<Tool, Description>();

export function describeTool(tool: Tool): Description {
  const known = descriptions.get(tool);
  if (known) return known;
  const { $schema: _dialect, ...schema } =
    tool.jsonSchema ?? z.toJSONSchema(tool.input, { io: "input" });
  const { name, description } = tool;
  descriptions.set(tool, { name, description, input_schema: { ...schema, type: "object" } });
  return describeTool(tool);
}
