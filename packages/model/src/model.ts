import Anthropic from "@anthropic-ai/sdk";
import type { Effort, LeaseRequest, Settlement } from "#contracts";
import { isOutage, withoutCredentials } from "#runtime";
import { annotateUsage } from "./call-spans.ts";
import { StreamRefused } from "./claude-failure.ts";
import { Drafter } from "./drafter.ts";
import { exchange } from "./exchange.ts";
import { Failure } from "./failure.ts";
import { freshBound, inputBound, totalTokens, type Measured } from "./input-bound.ts";
import { leanFetch } from "./lean-fetch.ts";
import { Interrupted, type Granted, type LeaseClient } from "./lease-client.ts";
import { ContextOverflow, Overflowed } from "./overflow.ts";
import { MIN_OUTPUT_TOKENS } from "./prices.ts";

const STREAM_IDLE_MS = 90_000;
const CACHED = { type: "ephemeral" } as const;
/** Assumed until the table of models or the provider says otherwise. */
const USUAL_CONTEXT_TOKENS = 128_000;
/** The policy can change, and a local server can be restarted with another window. */
const WINDOW_TRUSTED_MS = 10 * 60_000;

type Purpose = "research" | "plan" | "summary" | "judge";
/** The calls that clients watch. */
const STREAMED = new Set<Purpose>(["research", "plan"]);

/** The model for each purpose that has one of its own. */
export type RoleModels = Readonly<Partial<Record<Purpose, string | undefined>>>;

export interface ProviderSettings {
  readonly baseUrl: string;
  readonly apiKey: string | undefined;
  readonly model: string;
  readonly workspace?: string | undefined;
  /** Claude's `inference_geo`. */
  readonly region?: string | undefined;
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
  /** Reported with the request for the lease. If it has a ruling, the call throws `RulingDue`. */
  readonly cycle?: LeaseRequest["cycle"];
  /** Stores the reply, so that it is never paid for twice. */
  readonly record?: (reply: Reply) => Promise<void> | void;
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

/** The only way to a model. Every HTTP attempt has a lease of its own. */
export class Model {
  readonly name: string;
  readonly provider: string;
  readonly #client: Anthropic;
  readonly #settings: ProviderSettings;
  readonly #roles: RoleModels;
  readonly #idleMs: number;
  readonly #windows = new Map<string, { tokens: number; until: number }>();
  #streams = true;

  constructor(settings: ProviderSettings, roles: RoleModels = {}, idleMs = STREAM_IDLE_MS) {
    const { baseUrl, apiKey, model, workspace } = settings;
    this.#settings = settings;
    this.#roles = roles;
    this.#idleMs = idleMs;
    this.name = model;
    this.provider = withoutCredentials(baseUrl);
    this.#client = new Anthropic({
      baseURL: baseUrl,
      // A local server needs no key, but without one the SDK goes looking for credentials.
      apiKey: apiKey ?? "none",
      authToken: null,
      defaultHeaders: { "anthropic-workspace-id": workspace },
      fetch: leanFetch,
      maxRetries: 0,
      logLevel: "off",
    });
  }

  /** The same provider, where a call's purpose chooses its model, and a stream may pause for `idleMs`. */
  withRoles(roles: RoleModels, idleMs?: number): Model {
    return new Model(this.#settings, roles, idleMs);
  }

  nameFor(purpose: Purpose): string {
    return this.#roles[purpose] ?? this.name;
  }

  /** How many tokens a prompt and its reply may have together. */
  async contextTokens(leases: LeaseClient, purpose: Purpose = "research"): Promise<number> {
    const model = this.nameFor(purpose);
    const known = this.#windows.get(model);
    if (known && known.until > Date.now()) return known.tokens;
    try {
      const { contextTokens = USUAL_CONTEXT_TOKENS } = await leases.limitsOf(model);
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

  /** Whether the budgets would grant this call with all the output that it asks for. */
  canAfford(leases: LeaseClient, prompt: Prompt, options: CallOptions): Promise<boolean> {
    return leases.canAfford(this.#describe(prompt, options));
  }

  #describe(prompt: Prompt, { purpose, maxOutputTokens, effort, measured }: CallOptions) {
    const model = this.nameFor(purpose);
    return {
      kind: "model",
      purpose,
      provider: this.provider,
      model,
      inputTokens: inputBound(prompt, model, measured),
      freshInputTokens: freshBound(prompt),
      maxOutputTokens,
      minOutputTokens: Math.min(MIN_OUTPUT_TOKENS, maxOutputTokens),
      effort,
      region: this.#settings.region,
    } as const;
  }

  /** Throws `Interrupted` when no attempt succeeds: a `ContextOverflow`, if a shorter prompt would. */
  async call(leases: LeaseClient, prompt: Prompt, options: CallOptions): Promise<Reply> {
    const { optional, cycle, record } = options;
    const call = this.#describe(prompt, options);
    const reply = await leases
      .attempt({ call, optional, cycle }, (grant) => this.#send(leases, prompt, options, grant))
      .catch((error: unknown) => {
        if (error instanceof Overflowed) throw new ContextOverflow(error);
        throw error instanceof Failure ? new Interrupted("failed", error.message) : error;
      });
    leases.pending.owe(reply.settlement);
    // A record holds the settlement too. Without one, a crash would lose it while it waits.
    if (record) await record(reply);
    else leases.pending.sendOwed();
    return reply;
  }

  async #send(
    leases: LeaseClient,
    { system, messages, tools, format }: Prompt,
    { purpose, cache }: CallOptions,
    { leaseId, model = this.name, effort, maxOutputTokens, squeezed, timeoutMs }: Granted,
  ): Promise<Reply> {
    const { region } = this.#settings;
    const request: Anthropic.MessageCreateParamsNonStreaming = {
      model,
      max_tokens: maxOutputTokens,
      // Tools and instructions are the same for every conversation, so they are cached on their own.
      system: tools ? [{ type: "text", text: system, cache_control: CACHED }] : system,
      messages,
      ...(tools && { tools }),
      ...(region && { inference_geo: region }),
      ...(cache && { cache_control: CACHED }),
      ...((effort || format) && {
        output_config: { ...(effort && { effort }), ...(format && { format }) },
      }),
    };
    const drafter = STREAMED.has(purpose) ? new Drafter((part) => leases.draft(part)) : undefined;
    const { content, stopReason, refusalCategory, usage } = await exchange(this.#client, request, {
      signal: leases.job.signal,
      timeoutMs,
      idleMs: this.#idleMs,
      drafter,
      stream: this.#streams && drafter !== undefined,
    }).catch((error: unknown) => {
      if (error instanceof StreamRefused) this.#streams = false;
      if (error instanceof Overflowed && error.contextTokens)
        this.#learnWindow(model, error.contextTokens);
      throw error;
    });
    if (usage) annotateUsage(usage);
    return {
      content,
      stopReason,
      refusalCategory,
      squeezed,
      measured: usage && { model, tokens: totalTokens(usage), messages: messages.length + 1 },
      // Without its usage, a call is charged all that it held.
      settlement: {
        leaseId,
        outcome: "used",
        usage: usage && { ...(region && { region }), ...usage },
      },
    };
  }
}
