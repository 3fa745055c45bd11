import { consume, type Job, type Worker } from "#bus";
import {
  Admitted,
  ClaimJob,
  Closed,
  GetLocalMode,
  GetMode,
  ParkRun,
  Proposed,
  ReuseAnswer,
  type Assignment,
  type Briefing,
  type Mode,
  type Proposal,
  type RunMode,
} from "#contracts";
import type { Decider } from "#decider";
import { YieldSlot, Halts, Interrupted, LeaseClient, type Model } from "#model";
import { newId, type Stop } from "#runtime";
import { keyOf, type Store } from "#store";
import { serveResearcherErasure } from "./erasure.ts";
import { extract } from "./extractive/extraction.ts";
import { Answerer } from "./local/answerer.ts";
import { answerLocally } from "./local/answering.ts";
import { McpTools } from "./mcp/tools.ts";
import { LOCAL_PROMPTS_VERSION } from "./prompts/local.ts";
import { PLAN_PROMPTS } from "./prompts/plan.ts";
import { RESEARCH_PROMPT } from "./prompts/research.ts";
import { workOnReport, type StoredReply } from "./report/report.ts";
import type { ResearcherSettings } from "./settings.ts";
import { Sources } from "./sources/sources.ts";
import { Web } from "./sources/web.ts";
import { Checkpoints } from "./state/checkpoints.ts";
import { givesApprovedAnswer } from "./strategies/approved.ts";
import { basisOf, briefingFor } from "./strategies/briefing.ts";
import { keepsEarlierAnswer } from "./strategies/rerun.ts";
import { NOTHING_FOUND, Strategies } from "./strategies/strategies.ts";
import { TOOLS } from "./tools/built-in.ts";
import type { Tool } from "./tools/tool.ts";
import { webTools } from "./tools/web-tools.ts";

export { serveResearcherErasure };

export interface ResearcherParts {
  readonly settings: ResearcherSettings;
  /** Without one, agent mode does not work. */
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
  const { decider, extraTools = [], settings } = parts;
  const model = parts.model?.withRoles(settings.models, settings.streamIdleMs);
  const mcp = new McpTools(worker, settings.mcpServers);
  const [checkpoints, strategies, replies] = await Promise.all([
    Checkpoints.open(store),
    Strategies.open(store),
    store.collection<StoredReply>({ name: "researcher_replies" }),
  ]);
  const defaultMode: Mode = model ? "agent" : "extractive";

  async function investigate(
    assignment: Assignment,
    job: Job,
    briefing: Briefing | undefined,
  ): Promise<Proposal> {
    const { question, mode, round, fence, scope, parent } = assignment;
    const leases = new LeaseClient(
      bus,
      job,
      { role: "researcher", round, fence },
      { announceAs: parent?.id },
    );
    const web = assignment.web ? await Web.open(bus, leases, question) : undefined;
    const sources = new Sources(bus, job, scope, web, assignment);
    const tools = [...TOOLS, ...(web ? webTools(web) : []), ...extraTools];

    async function work(): Promise<Proposal> {
      if (assignment.report) {
        const caller = mode === "agent" && model ? { model, leases, replies, round } : undefined;
        return await workOnReport(bus, job, assignment, caller);
      }
      if (mode === "extractive") return await extract(briefing?.asked ?? question, sources, leases);
      if (mode === "local") {
        const answerer = new Answerer(bus, leases, assignment);
        const local = { assignment, sources, leases, answerer };
        return await answerLocally(briefing?.asked ?? question, local);
      }
      if (!model)
        throw new Interrupted(
          "failed",
          "Agent mode needs ANTHROPIC_API_KEY or ANTHROPIC_BASE_URL.",
        );
      const offered = await mcp.offer(job.tenant);
      const agent = {
        bus,
        assignment,
        model,
        decider,
        tools: [...tools, ...offered.tools],
        leases,
        sources,
        checkpoints,
        briefing,
      };
      const proposal = await strategies.run(agent);
      return { ...proposal, gaps: [...proposal.gaps, ...offered.gaps] };
    }

    try {
      const proposal = await work().catch((error: unknown) => {
        if (!(error instanceof Interrupted)) throw error;
        return { ...NOTHING_FOUND, interruption: error.interruption };
      });
      return { ...proposal, searches: sources.browsed ? undefined : sources.searches };
    } finally {
      await leases.close();
    }
  }

  /** The models and prompts behind an answer. With others, it is not reused. */
  async function makersOf(mode: RunMode, tenant: string) {
    if (mode === "agent") return [model?.name, settings.models, RESEARCH_PROMPT, PLAN_PROMPTS];
    if (mode === "extractive") return false;
    const local = await bus.call(GetLocalMode, tenant, { load: false }).catch(() => undefined);
    return [local?.version ?? newId(), LOCAL_PROMPTS_VERSION];
  }

  /** There is no proposal if the run has been given an earlier answer. */
  async function propose(assignment: Assignment, job: Job): Promise<Proposal | undefined> {
    const { tenant, runId } = job;
    const { mode, round, fence, scope } = assignment;
    if (assignment.report)
      return { ...(await investigate(assignment, job, undefined)), searches: undefined };
    if (await givesApprovedAnswer(bus, job, assignment)) return undefined;
    const makers = await makersOf(mode, tenant);
    // What an operator's own tool returns may change at any time.
    const live = mode === "agent" && extraTools.length + mcp.namesFor(tenant).length > 0;
    if (assignment.rerun && !live && (await keepsEarlierAnswer(bus, job, assignment)))
      return undefined;
    const brief = async () => {
      const briefing = await briefingFor(bus, tenant, assignment);
      return {
        briefing,
        basis: live ? undefined : await basisOf(bus, tenant, assignment, briefing, makers),
      };
    };
    const { briefing, basis } = await brief();
    if (
      basis &&
      round === 0 &&
      (await bus.call(ReuseAnswer, tenant, { runId, fence, basis })).reused
    )
      return undefined;
    const { searches, ...found } = await investigate(assignment, job, briefing);
    const isRecorded = fence === round + 1 && !live && !assignment.web;
    const proposal = isRecorded ? { ...found, searches } : found;
    const { method, embedded = 0, passages = 0 } = proposal.retrieval ?? {};
    // A job that was taken over did part of its work on a basis that nobody recorded.
    const whole = fence === round + 1 && !(method === "hybrid" && embedded < passages);
    // Unlike a set, the whole library can change under a run.
    const steady = basis && whole && (scope || (await brief()).basis === basis);
    return steady ? { ...proposal, basis } : proposal;
  }

  const halts = new Halts(bus);
  const stopWorking = await consume(worker, Admitted, ({ job: number }, job) =>
    halts.watch(job, async () => {
      const { tenant, runId, messageKey } = job;
      const claim = { runId, job: number, messageKey, defaultMode };
      const { assignment } = await bus.call(ClaimJob, tenant, claim);
      if (!assignment) return;
      const { mode, round, question, passed, scope, parent } = assignment;
      try {
        const proposal = await propose(assignment, job);
        if (!proposal) return;
        await bus.enqueue(
          Proposed,
          job,
          { ...proposal, mode, round, question, passed, scope, parent: parent?.id, job: number },
          String(number),
        );
      } catch (error) {
        if (!(error instanceof YieldSlot)) throw error;
        await bus.call(ParkRun, tenant, { runId, fence: assignment.fence });
      }
    }),
  );
  return [
    () =>
      stopWorking()
        .then(halts.stop)
        .then(() => mcp.close()),
    await consume(worker, Closed, async (_, job) => {
      await Promise.all([
        checkpoints.remove(job),
        strategies.forget(job),
        replies.discard(keyOf(job.tenant, job.runId)),
      ]);
    }),
    ...(await serveResearcherErasure(bus, store)),
    bus.serve(GetMode, (_, tenant) => ({
      mode: defaultMode,
      model: model?.name,
      provider: model?.provider,
      decider: decider.destination,
      toolServers: mcp.namesFor(tenant),
    })),
  ];
}
