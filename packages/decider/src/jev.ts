import { APIError, TypeSafeClient, type Question } from "@typesafe-ai/sdk";
import { z } from "zod";
import {
  connectionFailure,
  freshBound,
  JEV_MODEL,
  parseFailure,
  statusFailure,
  type LeaseClient,
} from "#model";
import { withoutCredentials } from "#runtime";
import {
  WORDING,
  yesOrNo,
  type Answer,
  type Decider,
  type QuestionName,
  type StateOf,
  type Wording,
} from "./questions.ts";

const TIMEOUT_MS = 10_000;
/** An answer is a label and some probabilities. */
const OUTPUT_TOKENS = 256;

export interface JevSettings {
  readonly apiKey: string;
  readonly baseUrl: string;
}

const Probability = z.number().min(0).max(1);
const Tokens = z.int().nonnegative();

/** The question in Jev's terms, and how to read its answer. */
function translate(
  wording: Wording,
): [Question, z.ZodType<{ value: unknown; probability: number }>] {
  const { instructions } = wording;
  switch (wording.type) {
    case "choice":
      return [
        { type: "choice", instructions, criteria: wording.options },
        z
          .object({ choice: z.enum(Object.keys(wording.options)), confidence: Probability })
          .transform(({ choice, confidence }) => ({ value: choice, probability: confidence })),
      ];
    case "score":
      return [
        { type: "score", instructions, criteria: wording.levels },
        z
          .object({ score: z.number().min(0), confidence: Probability })
          .transform(({ score, confidence }) => ({
            value: Math.round(score),
            probability: confidence,
          })),
      ];
    case "yes_no":
      return [
        { type: "noul", instructions },
        z.object({ noul: Probability }).transform(({ noul }) => yesOrNo(noul)),
      ];
  }
}

/** TypeSafe's Jev. Each question is a model call, leased and priced like any other. */
export class JevDecider implements Decider {
  readonly name = JEV_MODEL;
  readonly destination: string;
  readonly #client: TypeSafeClient;

  constructor({ apiKey, baseUrl }: JevSettings) {
    this.destination = withoutCredentials(baseUrl);
    this.#client = new TypeSafeClient({
      apiKey,
      baseURL: baseUrl,
      retry: { maxRetries: 0 },
      logLevel: "off",
    });
  }

  decide<Name extends QuestionName>(
    name: Name,
    state: StateOf<Name>,
    leases: LeaseClient,
  ): Promise<Answer<Name>> {
    const [question, answer] = translate(WORDING[name]);
    const request = {
      model: JEV_MODEL,
      state: JSON.stringify(state),
      questions: { answer: question },
    };
    const Reply = z.object({
      answers: z.object({ answer }),
      usage: z.object({ input_tokens: Tokens, output_tokens: Tokens }),
    });
    const call = {
      kind: "model",
      purpose: "decide",
      provider: this.destination,
      model: JEV_MODEL,
      inputTokens: freshBound(request),
      freshInputTokens: freshBound(request),
      maxOutputTokens: OUTPUT_TOKENS,
      minOutputTokens: OUTPUT_TOKENS,
      effort: "low",
    } as const;

    return leases.attempt({ call, optional: true }, async ({ leaseId, timeoutMs }) => {
      const options = { signal: leases.job.signal, timeout: Math.min(timeoutMs, TIMEOUT_MS) };
      const raw = await this.#client.systemOne(request, options).catch((error: unknown) => {
        throw error instanceof APIError
          ? statusFailure(error.status, error.headers, error.message)
          : connectionFailure(error);
      });
      const reply = Reply.safeParse(raw).data;
      if (!reply) throw parseFailure("Jev's reply does not answer the question that was put.");
      const { input_tokens: input, output_tokens: output } = reply.usage;
      await leases.settle({
        leaseId,
        outcome: "used",
        usage: { input, output, cacheRead: 0, cacheWrite: 0 },
      });
      return reply.answers.answer as Answer<Name>;
    });
  }
}
