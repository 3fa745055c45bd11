import type { Assignment, Effort, Proposal } from "#contracts";
import { ContextOverflow, Interrupted, RulingDue, YieldSlot } from "#model";
import { shouldCompact, measureOf, contextBudgetOf } from "../context/budget.ts";
import { goalOf } from "../context/goal.ts";
import { RESEARCH_PROMPT } from "../prompts/research.ts";
import { withoutConversation, withPrompt, type Checkpoint } from "../state/checkpoints.ts";
import { messagesOf, pendingCalls, tell } from "../state/conversation.ts";
import { recall } from "../tools/built-in.ts";
import { submitFindings } from "../tools/submission.ts";
import { describeTool, type Tool } from "../tools/tool.ts";
import { act } from "./acting.ts";
import type { Agent, Save, Turn } from "./agent.ts";
import { compact } from "./compaction.ts";
import { afterReport, cycleReportOf, rulingOn, type ReportRequest } from "./cycle-report.ts";
import { afterDirect, initialManner } from "./direct.ts";
import { holdsForgotten, withMemories } from "./memories.ts";
import { openConversation } from "./opening.ts";
import { overflowed, withReply } from "./replies.ts";
import { nextRound } from "./revision.ts";
import { shortDraftOf } from "./short-answer.ts";

const TOO_SMALL = "The run does not fit the model's context window, even in a new conversation.";

/** Reason and act until the model is done or the gatekeeper says stop. Each step is checkpointed. */
export async function research(agent: Agent): Promise<Proposal> {
  const { assignment, model, leases, sources, checkpoints } = agent;
  let state = await checkpoints.resume(leases.job, assignment);
  state = { ...state, manner: state.manner ?? initialManner(agent) };
  if (state.settlement) await leases.settle(state.settlement);
  if (await holdsForgotten(agent, state)) state = withoutConversation(state, assignment.round);
  // A rejected claim may be what repeated it.
  if (state.forgotIn === assignment.round)
    agent = { ...agent, assignment: { ...assignment, rejected: [] } };
  if (state.round < assignment.round) state = await nextRound(agent, state);
  const record = (next: Checkpoint) => {
    const searched = sources.searched ?? next.searched;
    const stored = (state = withMemories(agent, { ...next, searched }));
    leases.checkpointWriter.record(() => checkpoints.save(leases.job, stored));
  };
  const save: Save = (next) => {
    record(next);
    return leases.checkpointWriter.recorded;
  };

  /** Few cycles have a ruling, so the report travels with the lease of the next call. */
  async function reportCycle(turn: Turn, report: ReportRequest) {
    const before = state;
    if (!needsNewConversation(agent, turn, before)) {
      state = afterReport(before, report);
      try {
        return await askModel(agent, turn, state, record, report);
      } catch (error) {
        if (!(error instanceof RulingDue)) throw error;
      }
    }
    state = afterReport(before, report, await rulingOn(agent, report));
  }

  const tools = toolsOf(agent, state);
  const prefix = { system: RESEARCH_PROMPT.text, tools: tools.map(describeTool) };
  const { key, bytes } = measureOf(prefix);
  const fixed = { tools, prefix, key, goal: goalOf(assignment, agent.briefing) };
  const window = await model.contextTokens(leases);

  while (state.answered === undefined && !state.interruption) {
    // A stopping service hands the run over here, where nothing is lost.
    leases.job.draining.throwIfAborted();
    // The next job drops the conversation, and is briefed afresh.
    if (await holdsForgotten(agent, state)) throw new YieldSlot();
    if (state.private) leases.isPrivate = true;
    const turn = { ...fixed, contextBudget: contextBudgetOf(state, bytes, fixed.goal, window) };
    const calls = pendingCalls(state);
    try {
      if (calls.length > 0)
        record(afterDirect(agent, await act(agent, turn, state, calls, save), calls));
      else if (turn.contextBudget.tooSmall) throw new Interrupted("truncated", TOO_SMALL);
      else if (state.history.length === 0) record(await openConversation(agent, turn, state));
      else if (state.unreported)
        await reportCycle(turn, await cycleReportOf(agent, turn, state, state.unreported));
      else if (needsNewConversation(agent, turn, state)) await compact(agent, turn, state, save);
      else await askModel(agent, turn, state, record);
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      await save(
        error instanceof ContextOverflow
          ? overflowed(state, turn.contextBudget, error.contextTokens)
          : { ...state, interruption: error.interruption },
      );
    }
  }
  return proposalOf(agent, state);
}

function toolsOf({ tools, assignment }: Agent, { manner }: Checkpoint): readonly Tool[] {
  if (manner === "sole") return [submitFindings];
  return assignment.memory ? tools : tools.filter((tool) => tool !== recall);
}

/** Whether the conversation cannot go on, or would cost more than a new one. */
function needsNewConversation(
  { assignment }: Agent,
  { key, contextBudget }: Turn,
  state: Checkpoint,
): boolean {
  if (state.prefix !== key) return true;
  // One that has had no reply is as small as it gets, and only the provider can turn it away.
  if (state.history.length === 1) return false;
  return contextBudget.overflows || shouldCompact(contextBudget, assignment.cycles - state.cycles);
}

async function askModel(
  agent: Agent,
  turn: Turn,
  state: Checkpoint,
  record: (next: Checkpoint) => void,
  cycle?: ReportRequest,
) {
  const { assignment, leases, model } = agent;
  const { prefix, contextBudget } = turn;
  leases.report("model", `asking ${model.name}`);
  const lastTurn = state.cycles === assignment.cycles - 1;
  const asked = tell(
    { ...withPrompt(state, RESEARCH_PROMPT), notices: [] },
    ...state.notices,
    ...(lastTurn ? ["This is your last turn. Submit your findings now."] : []),
  );
  await model.call(
    leases,
    { ...prefix, messages: messagesOf(asked) },
    {
      purpose: "research",
      maxOutputTokens: contextBudget.outputTokens,
      effort: effortOf(assignment, state),
      // Writing the cache costs extra, and a direct answer is not expected to read it.
      cache: state.manner === "loop",
      measured: state.measured,
      cycle,
      record: (reply) => record(withReply(asked, reply, turn, assignment.question)),
    },
  );
}

/** It seldom changes from one step to the next, since a change can cost the cached history. */
function effortOf({ rejected }: Assignment, { manner, misfires }: Checkpoint): Effort {
  // Thinking is what most often fills a reply that was cut off.
  if (misfires > 0) return "low";
  if (rejected.length > 0) return "high";
  return manner === "loop" ? "medium" : "low";
}

function proposalOf({ assignment }: Agent, state: Checkpoint): Proposal {
  // From the checkpoint, since a run's searches may have been made by several workers.
  const documents = state.passages.filter(({ source }) => !/^(?:https?|mcp):/.test(source));
  const documentsConsulted = new Set(documents.map(({ source }) => source)).size;
  return {
    claims: [...state.claims],
    // A step only gathers facts. Its parent draws the conclusions, from those of all its steps.
    conclusions: assignment.parent ? undefined : state.conclusions?.slice(),
    answered: state.answered ?? false,
    short: state.interruption ? undefined : shortDraftOf(assignment, state),
    gaps: [...state.gaps, ...state.sourceGaps],
    interruption: state.interruption,
    prompts: [...state.prompts],
    leaned: state.passages[0],
    retrieval: state.searched && { ...state.searched, documentsConsulted },
    strategy: state.manner === "loop" ? "loop" : "direct",
  };
}
