import type { Proposal, RunAddress, Strategy } from "#contracts";
import { consult } from "#decider";
import { retryOnOutage } from "#runtime";
import { keyOf, type Collection, type Store } from "#store";
import type { Agent } from "../agent/agent.ts";
import { research } from "../agent/loop.ts";
import { PLAN_PROMPTS } from "../prompts/plan.ts";
import { decideSteps, stepsAllowed, type Branching, type PlanDecision } from "./planner.ts";

export const NOTHING_FOUND = {
  claims: [],
  answered: false,
  gaps: [],
  prompts: [],
} satisfies Proposal;

/** The four ways through a run. Each is the loop, alone or after steps that are loops themselves. */
export class Strategies {
  readonly #plans: Collection<PlanDecision>;

  private constructor(plans: Collection<PlanDecision>) {
    this.#plans = plans;
  }

  static async open(store: Store): Promise<Strategies> {
    return new Strategies(await store.collection({ name: "researcher_plans" }));
  }

  async run(agent: Agent): Promise<Proposal> {
    const strategy = await choose(agent);
    if (strategy === "direct" || strategy === "loop") return research({ ...agent, strategy });

    const { steps, established } = agent.assignment;
    const delegated = await this.#nextSteps(agent, strategy);
    const prompts = [PLAN_PROMPTS[strategy].version];
    if (delegated.length > 0) return { ...NOTHING_FOUND, strategy, prompts, delegated };
    // With nothing to join, a model could only invent.
    if (steps.length > 0 && established.length === 0) return { ...NOTHING_FOUND, strategy };

    const proposal = await research({ ...agent, strategy: "loop" });
    return {
      ...proposal,
      // A planner that saw nothing to split has left the question to the loop.
      strategy: steps.length > 0 ? strategy : "loop",
      prompts: [...prompts, ...proposal.prompts],
    };
  }

  async forget({ tenant, runId }: RunAddress): Promise<void> {
    await this.#plans.discard(keyOf(tenant, runId));
  }

  async #nextSteps(agent: Agent, kind: Branching): Promise<PlanDecision["steps"]> {
    const { assignment, leases } = agent;
    const { job } = leases;
    const key = keyOf(job.tenant, job.runId);
    const stored = await this.#plans.get(key);
    const save = (decision: PlanDecision) =>
      retryOnOutage(() => this.#plans.replace(key, decision), job);

    if (stored && stored.round < assignment.round) {
      const wentToPlan =
        kind === "plan" && !stored.more && assignment.steps.every((s) => s.status === "complete");
      const answering = stored.steps.length === 0;
      if (answering || wentToPlan || stepsAllowed(assignment, kind) === 0) return [];
    }
    return (await decideSteps(agent, kind, { stored, save })).steps;
  }
}

async function choose({ assignment, decider, leases }: Agent): Promise<Strategy> {
  const { strategy, parent, steps, round, question } = assignment;
  if (strategy) return strategy;
  if (steps.length > 0) return "plan";
  if (round > 0) return "loop";
  if (parent) return "direct";
  return (await consult(decider, "strategy", { question }, leases)).value;
}
