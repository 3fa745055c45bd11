import { consume, type Job, type Worker } from "#bus";
import {
  Admitted,
  ClaimJob,
  Closed,
  GetMode,
  ParkRun,
  Proposed,
  type Assignment,
  type Mode,
  type Proposal,
} from "#contracts";
import type { Decider } from "#decider";
import { Crowded, Interrupted, Lessee, untilHalted, type Model } from "#model";
import type { Stop } from "#runtime";
import type { Store } from "#store";
import type { ResearcherSettings } from "./settings.ts";
import { research } from "./agent.ts";
import { Checkpoints } from "./checkpoints.ts";
import { extract } from "./extraction.ts";
import { Sources } from "./sources.ts";
import { TOOLS, type Tool } from "./tools.ts";
import { webTools } from "./web-tools.ts";
import { Web } from "./web.ts";

export { readResearcherSettings } from "./settings.ts";

export interface ResearcherParts {
  readonly settings: ResearcherSettings;
  /** Without one, only extractive mode works. */
  readonly model: Model | undefined;
  readonly decider: Decider;
  readonly extraTools?: readonly Tool[] | undefined;
}

export async function startResearcher(
  worker: Worker,
  store: Store,
  parts: ResearcherParts,
): Promise<Stop[]> {
  const { bus } = worker;
  const { model, decider, extraTools = [] } = parts;
  const checkpoints = await Checkpoints.open(store);
  const defaultMode: Mode = model ? "agent" : "extractive";

  async function propose(assignment: Assignment, job: Job): Promise<Proposal> {
    const { question, mode, round, fence, scope } = assignment;
    const lessee = new Lessee(bus, job, { role: "researcher", round, fence });
    const web = assignment.web ? await Web.open(bus, lessee, question) : undefined;
    const sources = new Sources(bus, job, scope, web);
    const tools = [...TOOLS, ...(web ? webTools(web) : []), ...extraTools];
    try {
      if (mode === "extractive") return await extract(question, sources, lessee);
      if (!model)
        throw new Interrupted(
          "failed",
          "Agent mode needs ANTHROPIC_API_KEY or ANTHROPIC_BASE_URL.",
        );
      return await research({
        bus,
        assignment,
        model,
        decider,
        tools,
        lessee,
        sources,
        checkpoints,
      });
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      return {
        claims: [],
        answered: false,
        gaps: [],
        prompts: [],
        interruption: error.interruption,
      };
    }
  }

  return [
    await consume(worker, Admitted, ({ job: number }, job) =>
      untilHalted(bus, job, async (haltable) => {
        const { tenant, runId, messageKey } = job;
        const claim = { runId, job: number, messageKey, defaultMode };
        const { assignment } = await bus.call(ClaimJob, tenant, claim);
        if (!assignment) return;
        const { mode, round, question, passed, scope } = assignment;
        try {
          const proposal = await propose(assignment, haltable);
          await bus.enqueue(
            Proposed,
            job,
            { ...proposal, mode, round, question, passed, scope, job: number },
            String(number),
          );
        } catch (error) {
          if (!(error instanceof Crowded)) throw error;
          await bus.call(ParkRun, tenant, { runId, fence: assignment.fence });
        }
      }),
    ),
    await consume(worker, Closed, (_, job) => checkpoints.remove(job)),
    bus.serve(GetMode, () => ({
      mode: defaultMode,
      model: model?.name,
      provider: model?.provider,
      decider: decider.destination,
    })),
  ];
}
