// A provider that keeps its own bill, at its own prices, whatever the gatekeeper believes.

/** In micro-dollars for a token, which is dollars for a million. */
export const PRICES = { main: { input: 2, output: 10 }, spare: { input: 1, output: 4 } };
export const PAID_TOOL_MICRO_USD = 2_000;

export class Provider {
  /** `{tenant, runId, leaseId, microUsd}` for all that it has charged. */
  bill = [];
  #world;
  #outage = { until: 0 };

  constructor(world) {
    this.#world = world;
  }

  breakDown(ms) {
    const { scheduler, random } = this.#world;
    this.#outage = { until: scheduler.time + ms, how: random.pick(["erring", "unreachable"]) };
  }

  /**
   * Bills at once, since the caller may die before it hears. Returns how long the call takes, and what
   * the caller can then say of it. A `greedy` call uses every token that it was allowed.
   */
  call({ tenant, runId }, leaseId, call, grant, greedy) {
    const { scheduler, random } = this.#world;
    const charge = (microUsd) => this.bill.push({ tenant, runId, leaseId, microUsd });
    if (call.kind === "tool") {
      if (call.tool === "paid") charge(PAID_TOOL_MICRO_USD);
      return { ms: random.below(300), outcome: "used" };
    }
    const { until, how } = this.#outage;
    const failure = { kind: "provider", reason: "Scripted.", retry: true };
    if (scheduler.time < until && (how === "unreachable" || grant.model === "main"))
      return { ms: 50, outcome: "released", failure: { ...failure, outage: how } };
    if (random.chance(0.01))
      return { ms: 50, outcome: "released", failure: { ...failure, retryAfterMs: 1_000 } };

    const input = greedy ? call.inputTokens : random.below(call.inputTokens);
    const output = greedy ? grant.maxOutputTokens : random.below(grant.maxOutputTokens / 2);
    charge(input * PRICES[grant.model].input + output * PRICES[grant.model].output);
    const ms = Math.min(grant.timeoutMs, random.below(random.chance(0.02) ? 20_000 : 1_500));
    if (random.chance(0.01)) return { ms, outcome: "unknown", failure };
    return { ms, outcome: "used", usage: { input, output, cacheRead: 0, cacheWrite: 0 } };
  }
}
