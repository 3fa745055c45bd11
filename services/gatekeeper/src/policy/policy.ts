import { z } from "zod";
import {
  Allowances,
  Effort,
  LIMITS,
  Name,
  RunAllowances,
  Usd,
  type ResearchRequest,
  type ToolCall,
} from "#contracts";
import { ModelEntry, PRICED_MODELS, toMicroUsd, withRegionFactor } from "#model";
import { SEARCH_PRICES_USD } from "#web";
import { ANY_TOOL, limitOf, toolMeter, type Amounts } from "../money/amounts.ts";

const Positive = z.int().positive();
const DayPolicy = Allowances.extend({ usd: Usd.optional() });

/** At least a day, since a crashed call is charged from its run's trail. */
const Days = z.number().min(1).max(36_500);
const Retention = z
  .strictObject({ runDays: Days, traceDays: Days, deadLetterDays: Days })
  .partial();
export type Retention = z.infer<typeof Retention>;

const QueuePolicy = z
  .strictObject({
    waitingRuns: Positive,
    requestsPerMinute: Positive,
    rowsAtOnce: Positive.max(256),
  })
  .partial();

const RunPolicy = RunAllowances.extend({ usd: Usd.optional() });

const TenantPolicy = z.strictObject({
  queue: QueuePolicy.optional(),
  run: RunPolicy.optional(),
  report: RunPolicy.optional(),
  day: DayPolicy.optional(),
  fallbackModel: z.string().optional(),
  memory: z.boolean().optional(),
  retention: Retention.optional(),
});

const Breaker = z.strictObject({
  failures: Positive.default(5),
  openSeconds: z.number().positive().default(10),
  successes: Positive.default(2),
});
export type BreakerPolicy = z.infer<typeof Breaker>;

const Guards = z.strictObject({
  attempts: Positive.max(20).default(8),
  revisions: z.int().min(0).max(5).default(2),
  toolFailures: Positive.default(3),
  failureWindow: Positive.max(100).default(4),
  failedShare: z.number().min(0).max(1).default(0.5),
  criticShare: z.number().min(0).max(0.9).default(0.1),
});
export type Guards = z.infer<typeof Guards>;

const ToolPolicy = z.strictObject({ usd: Usd.optional(), approval: z.boolean().optional() });

/** The built-in prices, under those of the policy file. */
export const pricesWith = (models: Record<string, ModelEntry> | undefined) =>
  new Map(
    Object.entries({ ...PRICED_MODELS, ...models }).map(([name, model]) => [
      name,
      withRegionFactor(name, model),
    ]),
  );

export const PolicyFile = z
  .strictObject({
    installation: z
      .strictObject({ day: DayPolicy, queue: QueuePolicy.pick({ waitingRuns: true }) })
      .partial()
      .optional(),
    defaults: TenantPolicy.optional(),
    tenants: z.record(Name, TenantPolicy).optional(),
    models: z.record(z.string(), ModelEntry).optional(),
    tools: z.record(Name, ToolPolicy).optional(),
    breaker: Breaker.prefault({}),
    guards: Guards.prefault({}),
  })
  .superRefine(({ defaults, tenants = {}, models }, context) => {
    for (const { fallbackModel: name } of [defaults ?? {}, ...Object.values(tenants)]) {
      if (!name || pricesWith(models).has(name)) continue;
      context.addIssue({
        code: "custom",
        message: `fallbackModel ${name} has no price under "models"`,
      });
    }
  });
export type PolicyFile = z.infer<typeof PolicyFile>;

const RUN = {
  usd: 0.5,
  tokens: 2_000_000,
  modelCalls: 100,
  seconds: 900,
  cycles: 5,
  findings: LIMITS.usualFindings,
  effort: "high",
} as const;
/** A report takes its other limits from those of a run. */
const REPORT = {
  usd: 3,
  tokens: 12_000_000,
  modelCalls: 600,
  toolCalls: { [ANY_TOOL]: 1_000 },
  seconds: 1_800,
  findings: LIMITS.mostFindings,
};
const LIST_PRICES = new Map(Object.entries(SEARCH_PRICES_USD));
const RUN_TOOL_CALLS = 100;
const TENANT_DAY_USD = 10;
const INSTALLATION_DAY_USD = 100;
const TENANT_WAITING_RUNS = 50_000;
/** A single question waits behind no more of a batch's rows than this. */
const ROWS_AT_ONCE = 16;
const INSTALLATION_WAITING_RUNS = 200_000;

export interface RunLimits {
  readonly amounts: Amounts;
  readonly effort: Effort;
  readonly seconds: number;
  readonly reviewSeconds?: number | undefined;
  readonly cycles: number;
  readonly findings: number;
}

export const lesserEffort = (a: Effort, b: Effort = a): Effort =>
  Effort.options.indexOf(a) <= Effort.options.indexOf(b) ? a : b;

function amountsOf({
  usd,
  tokens,
  modelCalls,
  toolCalls = {},
  seconds,
}: z.infer<typeof DayPolicy>): Amounts {
  return {
    ...(usd !== undefined && { microUsd: toMicroUsd(usd) }),
    ...(tokens !== undefined && { tokens }),
    ...(modelCalls !== undefined && { modelCalls }),
    ...(seconds !== undefined && { ms: seconds * 1_000 }),
    ...Object.fromEntries(
      Object.entries(toolCalls).map(([tool, calls]) => [toolMeter(tool), calls]),
    ),
  };
}

/** The policy file, with its defaults filled in. */
export class Policy {
  readonly installation: Amounts;
  /** How many runs may wait, of all tenants together. */
  readonly waitingRuns: number;
  readonly breaker: BreakerPolicy;
  readonly guards: Guards;
  readonly prices: ReadonlyMap<string, ModelEntry>;
  readonly #defaults: z.infer<typeof TenantPolicy>;
  // Maps, because a tenant or a tool may be called "constructor".
  readonly #tenants: Map<string, z.infer<typeof TenantPolicy>>;
  readonly #tools: Map<string, z.infer<typeof ToolPolicy>>;

  constructor({
    installation,
    defaults = {},
    tenants = {},
    tools = {},
    models,
    breaker,
    guards,
  }: PolicyFile) {
    this.installation = amountsOf({ usd: INSTALLATION_DAY_USD, ...installation?.day });
    this.waitingRuns = installation?.queue?.waitingRuns ?? INSTALLATION_WAITING_RUNS;
    this.breaker = breaker;
    this.guards = guards;
    this.#defaults = defaults;
    this.#tenants = new Map(Object.entries(tenants));
    this.#tools = new Map(Object.entries(tools));
    this.prices = pricesWith(models);
  }

  tool({ tool, provider = "" }: Pick<ToolCall, "tool" | "provider">) {
    const { usd = LIST_PRICES.get(provider) ?? 0, approval = false } = this.#tools.get(tool) ?? {};
    // Rounded up, since it is a price and not a limit.
    return { microUsd: -toMicroUsd(-usd) || 0, approval };
  }

  fallbackModel(tenant: string): string | undefined {
    return this.#tenants.get(tenant)?.fallbackModel ?? this.#defaults.fallbackModel;
  }

  queue(tenant: string) {
    const [shared, own] = [this.#defaults.queue, this.#tenants.get(tenant)?.queue];
    return {
      waitingRuns: own?.waitingRuns ?? shared?.waitingRuns ?? TENANT_WAITING_RUNS,
      requestsPerMinute: own?.requestsPerMinute ?? shared?.requestsPerMinute,
      rowsAtOnce: own?.rowsAtOnce ?? shared?.rowsAtOnce ?? ROWS_AT_ONCE,
    };
  }

  remembers(tenant: string): boolean {
    return this.#tenants.get(tenant)?.memory ?? this.#defaults.memory ?? true;
  }

  retention(tenant: string): Retention {
    return { ...this.#defaults.retention, ...this.#tenants.get(tenant)?.retention };
  }

  get hasRetention(): boolean {
    return [this.#defaults, ...this.#tenants.values()].some(({ retention }) => retention);
  }

  day(tenant: string): Amounts {
    const layers = [{ usd: TENANT_DAY_USD }, this.#defaults.day, this.#tenants.get(tenant)?.day];
    return Object.assign({}, ...layers.map((layer) => amountsOf(layer ?? {}))) as Amounts;
  }

  /** A request can lower each of the tenant's limits, and can raise none. */
  run(
    tenant: string,
    { budgetUsd, limits: asked = {} }: Partial<ResearchRequest> = {},
    kind?: "report",
  ): RunLimits {
    const [shared, own] = [this.#defaults, this.#tenants.get(tenant)];
    const layers = [shared.run, own?.run, ...(kind ? [REPORT, shared.report, own?.report] : [])];
    const given = layers.reduce<z.infer<typeof RunPolicy>>(
      (below, layer) => ({
        ...below,
        ...layer,
        toolCalls: { ...below.toolCalls, ...layer?.toolCalls },
      }),
      { toolCalls: { [ANY_TOOL]: RUN_TOOL_CALLS } },
    );
    const {
      seconds = RUN.seconds,
      cycles = RUN.cycles,
      effort = RUN.effort,
      findings = RUN.findings,
      reviewSeconds,
      ...counted
    } = { ...RUN, ...given };
    const allowed = amountsOf(counted);
    const wanted = amountsOf({ ...asked, usd: budgetUsd, seconds: undefined });
    const meters = Object.keys({ ...allowed, ...wanted });
    const review = Math.min(reviewSeconds ?? Infinity, asked.reviewSeconds ?? Infinity);
    return {
      amounts: Object.fromEntries(
        meters.map((m) => [m, Math.min(limitOf(allowed, m), limitOf(wanted, m))]),
      ),
      effort: lesserEffort(effort, asked.effort),
      seconds: Math.min(seconds, asked.seconds ?? Infinity),
      reviewSeconds: review < Infinity ? review : undefined,
      cycles,
      findings: Math.min(findings, asked.findings ?? Infinity),
    };
  }
}
