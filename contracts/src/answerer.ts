// The worker that runs local mode's language model. A run waits for a turn, holding no lease, and
// then sends its few prompts to that one replica, which still has their shared start.
import { z } from "zod";
import { defineCall } from "./define.ts";
import { Usage } from "./leases.ts";
import { Name } from "./subjects.ts";

export const LocalPrompt = z.object({
  system: z.string(),
  turns: z
    .array(z.tuple([z.string(), z.string()]))
    .min(1)
    .describe("A user's message and the model's reply. The last reply is only begun"),
  options: z.array(z.string().min(1)).describe("Ways to go on, which differ in their first token"),
  maxTokens: z.int().min(0).max(256).describe("Of a line to write, which starts with no option"),
});
export type LocalPrompt = z.infer<typeof LocalPrompt>;

export const Completion = z.object({
  probabilities: z.array(z.number()).describe("Of each option, among all next tokens"),
  text: z.string(),
  usage: Usage,
});
export type Completion = z.infer<typeof Completion>;

export const GetLocalMode = defineCall(
  "api.local-mode",
  "The model that local mode uses.",
  z.object({ load: z.boolean().optional().describe("Also start to download and load it") }),
  z.object({
    model: z.string(),
    version: z.string().describe("Changes whenever its file does"),
    download: z.string().optional().describe("What its first use downloads"),
    problem: z.string().optional().describe("Why it cannot be used, if that is known already"),
  }),
);

export const Turn = z.object({ replica: Name, turn: Name, model: z.string() });
export type Turn = z.infer<typeof Turn>;

export const TakeTurn = defineCall(
  "internal.answerer.turn",
  "The sole use of one replica's model. Lone questions go first, and then the longest waiter.",
  z.object({ inBatch: z.boolean(), waitedMs: z.number().min(0) }),
  z.union([Turn, z.object({ waiting: z.string().describe("Why. Ask again at once") })]),
);

export const completeOn = (replica: string) =>
  defineCall(
    `internal.answerer.${replica}.complete`,
    "Go on from a prompt. Send it again until the reply has its completion.",
    z.object({ turn: Name, leaseId: Name, prompt: LocalPrompt }),
    z.object({ completion: Completion.optional() }),
  );

export const endTurnOn = (replica: string) =>
  defineCall(
    `internal.answerer.${replica}.end`,
    "End a turn, and stop its prompt in hand.",
    z.object({ turn: Name }),
    z.object({}),
  );

export const ReportWait = defineCall(
  "internal.waited",
  "How long a job has stood in line for the local model in all. Its deadline moves by as much.",
  z.object({ runId: Name, fence: z.int(), ms: z.int().nonnegative() }),
  z.object({}),
);
