import Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import type { Effort, Settlement, Usage } from "#contracts";
import { isOutage, withoutCredentials } from "#runtime";
import { claudeFailure } from "./claude-failure.ts";
import { Failure, parseFailure } from "./failure.ts";
import { freshBound, inputBound, totalTokens, type Measured } from "./input-bound.ts";
import { Interrupted, type Granted, type Lessee } from "./lessee.ts";
import { ContextOverflow, Overflowed } from "./overflow.ts";

const MIN_OUTPUT_TOKENS = 1_024;
/** Assumed until the table of models or the provider says otherwise. */
const USUAL_CONTEXT_TOKENS = 128_000;
/** The policy can change, and a local server can be restarted with another window. */
const WINDOW_TRUSTED_MS = 10 * 60_000;

type Purpose = "research" | "plan" | "summary" | "judge";

/** The model for each purpose that has one of its own. */
export type RoleModels = Readonly<Partial<Record<Purpose, string | undefined>>>;

export interface ProviderSettings {
  readonly baseUrl: string;
  readonly apiKey: string | undefined;
  readonly model: string;
}

export interface Prompt {
  readonly system: string;
  readonly messages: Anthropic.MessageParam[];
  /** Tools that Cotejo runs. The provider's own can bill past `max_tokens`, so none are offered. */
  readonly tools?: Anthropic.Tool[];
  readonly format?: Anthropic.JSONOutputFormat;
}

export interface CallOptions {
  readonly purpose: Purpose;
  readonly maxOutputTokens: number;
  readonly effort: Effort;
  /** For a conversation that will go on: caches its prefix. */
  readonly cache?: boolean;
  readonly measured?: Measured | undefined;
  /** The run can do without the call: it is tried once, and not waited for through an outage. */
  readonly optional?: boolean;
  /** Stores the reply, so that it is never paid for twice. */
  readonly record?: (reply: Reply) => Promise<void>;
}

export interface Reply {
  readonly content: Anthropic.ContentBlock[];
  readonly stopReason: string | null;
  readonly refusalCategory: string | undefined;
  /** Whether the budget made `max_tokens` smaller than was asked for. */
  readonly squeezed: boolean;
  readonly measured: Measured | undefined;
  readonly settlement: Settlement;
}

const Count = z.int().nonnegative();

/** What Cotejo relies on in a reply. Any server may stand behind the base URL. */
const Envelope = z.object({
  content: z.array(z.object({ type: z.string() })),
  usage: z
    .object({
      input_tokens: Count,
      output_tokens: Count,
      cache_creation_input_tokens: Count.nullish(),
      cache_read_input_tokens: Count.nullish(),
    })
    .optional(),
});

/** The only way to a model. Every HTTP attempt has a lease of its own. */
export class Model {
  readonly name: string;
  readonly provider: string;
  readonly #client: Anthropic;
  readonly #settings: ProviderSettings;
  readonly #roles: RoleModels;
  readonly #windows = new Map<string, { tokens: number; until: number }>();

  constructor(settings: ProviderSettings, roles: RoleModels = {}) {
    const { baseUrl, apiKey, model } = settings;
    this.#settings = settings;
    this.#roles = roles;
    this.name = model;
    this.provider = withoutCredentials(baseUrl);
    this.#client = new Anthropic({
      baseURL: baseUrl,
      // A local server needs no key, but without one the SDK goes looking for credentials.
      apiKey: apiKey ?? "none",
      authToken: null,
      maxRetries: 0,
      logLevel: "off",
    });
  }

  /** The same provider, where a call's purpose chooses its model. */
  withRoles(roles: RoleModels): Model {
    return new Model(this.#settings, roles);
  }

  nameFor(purpose: Purpose): string {
    return this.#roles[purpose] ?? this.name;
  }

  /** How many tokens a prompt and its reply may have together. */
  async contextTokens(lessee: Lessee, purpose: Purpose = "research"): Promise<number> {
    const model = this.nameFor(purpose);
    const known = this.#windows.get(model);
    if (known && known.until > Date.now()) return known.tokens;
    try {
      const { contextTokens = USUAL_CONTEXT_TOKENS } = await lessee.limitsOf(model);
      this.#learnWindow(model, contextTokens);
      return contextTokens;
    } catch (error) {
      if (!isOutage(error)) throw error;
      return known?.tokens ?? USUAL_CONTEXT_TOKENS;
    }
  }

  #learnWindow(model: string, tokens: number): void {
    this.#windows.set(model, { tokens, until: Date.now() + WINDOW_TRUSTED_MS });
  }

  /** Throws `Interrupted` when no attempt succeeds: a `ContextOverflow`, if a shorter prompt would. */
  async call(lessee: Lessee, prompt: Prompt, options: CallOptions): Promise<Reply> {
    const { purpose, maxOutputTokens, effort, measured, optional } = options;
    const model = this.nameFor(purpose);
    const call = {
      kind: "model",
      purpose,
      provider: this.provider,
      model,
      inputTokens: inputBound(prompt, model, measured),
      freshInputTokens: freshBound(prompt),
      maxOutputTokens,
      minOutputTokens: Math.min(MIN_OUTPUT_TOKENS, maxOutputTokens),
      effort,
    } as const;
    const reply = await lessee
      .attempt({ call, optional }, (grant) => this.#send(prompt, options, grant, lessee.job.signal))
      .catch((error: unknown) => {
        if (error instanceof Overflowed) {
          if (error.contextTokens) this.#learnWindow(model, error.contextTokens);
          throw new ContextOverflow(error);
        }
        throw error instanceof Failure ? new Interrupted("failed", error.message) : error;
      });
    await Promise.all([options.record?.(reply), lessee.settle(reply.settlement)]);
    return reply;
  }

  async #send(
    { system, messages, tools, format }: Prompt,
    options: CallOptions,
    { leaseId, model = this.name, effort, maxOutputTokens, squeezed, timeoutMs }: Granted,
    signal: AbortSignal,
  ): Promise<Reply> {
    // Not `messages.parse()`, which loses the usage when the output is invalid.
    const message = await this.#client.messages
      .create(
        {
          model,
          max_tokens: maxOutputTokens,
          system,
          messages,
          ...(tools && { tools }),
          ...(options.cache && { cache_control: { type: "ephemeral" } }),
          ...((effort || format) && {
            output_config: { ...(effort && { effort }), ...(format && { format }) },
          }),
        },
        // The SDK's timeout ends with the headers, and a body can stall too.
        { signal: AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]), timeout: timeoutMs },
      )
      .catch((error: unknown) => Promise.reject(claudeFailure(error)));
    const envelope = Envelope.safeParse(message);
    if (!envelope.success) throw parseFailure("The provider's reply is not a Messages API reply.");
    const counted = envelope.data.usage;
    const usage: Usage | undefined = counted && {
      input: counted.input_tokens,
      cacheWrite: counted.cache_creation_input_tokens ?? 0,
      cacheRead: counted.cache_read_input_tokens ?? 0,
      output: counted.output_tokens,
    };
    return {
      content: message.content,
      stopReason: message.stop_reason,
      refusalCategory: message.stop_details?.category ?? undefined,
      squeezed,
      measured: usage && {
        model,
        tokens: totalTokens(usage),
        messages: messages.length + 1,
      },
      // Without its usage, a call is charged all that it held.
      settlement: { leaseId, outcome: "used", usage },
    };
  }
}
