import { Superseded, type Bus } from "#bus";
import {
  ReportCycle,
  type Assignment,
  type Briefing,
  type CycleReport,
  type Proposal,
} from "#contracts";
import { adviceThat, consult, type Decider } from "#decider";
import { Interrupted, type Lessee, type Model } from "#model";
import { escapeTags, outlast } from "#runtime";
import { act, STALL_WINDOW } from "./acting.ts";
import type { Checkpoint, Checkpoints } from "./checkpoints.ts";
import { messagesOf, nextRound, pendingCalls, tell, withReply } from "./conversation.ts";
import { firstLook } from "./first-look.ts";
import { evidenceOf, Notebook } from "./notebook.ts";
import { RESEARCH_PROMPT } from "./prompts/research.ts";
import type { Sources } from "./sources.ts";
import { describeTool, PASSAGES_PER_SEARCH, type Tool } from "./tools.ts";
import { showLinks } from "./web-tools.ts";

const MAX_OUTPUT_TOKENS = 4_096;
/** A first step is taken without the model only when the decider is this sure of it. */
const PLAIN_CHOICE = 0.8;

export interface Agent {
  readonly bus: Bus;
  readonly assignment: Assignment;
  readonly model: Model;
  readonly decider: Decider;
  readonly tools: readonly Tool[];
  readonly lessee: Lessee;
  readonly sources: Sources;
  readonly checkpoints: Checkpoints;
  /** The default is `loop`. A direct answer that fails goes on as a loop, unless it was requested. */
  readonly strategy?: "direct" | "loop" | undefined;
  readonly briefing?: Briefing | undefined;
  /** The cheap model, which writes summaries. The default is `model`. */
  readonly summariser?: Model | undefined;
}

/** Reason and act until the model is done or the gatekeeper says stop. Each step is checkpointed. */
export async function research(agent: Agent): Promise<Proposal> {
  const { assignment, lessee, sources, checkpoints } = agent;
  let state = await checkpoints.resume(lessee.job, assignment);
  if (state.settlement) await lessee.settle(state.settlement);
  if (state.round < assignment.round) state = nextRound(state, assignment);
  const save = (next: Checkpoint) =>
    checkpoints.save(
      lessee.job,
      (state = { ...next, searched: sources.searched ?? next.searched }),
    );

  while (state.answered === undefined && !state.interruption) {
    // A stopping service hands the run over here, where nothing is lost.
    lessee.job.draining.throwIfAborted();
    try {
      const calls = pendingCalls(state);
      if (state.history.length === 0) await save(await open(agent, state));
      else if (calls.length > 0) await save(await act(agent, state, calls));
      else if (state.unreported) state = await account(agent, state, state.unreported);
      else await reason(agent, state, save);
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      state = { ...state, interruption: error.interruption };
    }
    if (state.interruption) await save(state);
  }

  return {
    claims: [...state.claims],
    answered: state.answered ?? false,
    gaps: [...state.gaps, ...state.sourceGaps],
    interruption: state.interruption,
    prompts: state.settlement ? [RESEARCH_PROMPT.version] : [],
    leaned: state.passages[0],
    retrieval: state.searched && { ...state.searched, documentsConsulted: consulted(state) },
  };
}

/** From the checkpoint, since a run's searches may have been made by several workers. */
const consulted = ({ passages }: Checkpoint) =>
  new Set(passages.map(({ source }) => source).filter((source) => !/^https?:/.test(source))).size;

async function open(
  { assignment, decider, sources, lessee }: Agent,
  state: Checkpoint,
): Promise<Checkpoint> {
  const { question } = assignment;
  const asked = `<question>${escapeTags(question)}</question>`;
  const first = await consult(decider, "select", { question }, lessee);
  if (first.value !== "search" || first.probability < PLAIN_CHOICE) {
    return tell(
      { ...state, reportedEvidence: evidenceOf(state) },
      `No search has been made yet.\n${asked}`,
    );
  }

  const look = await firstLook(question, sources, lessee, PASSAGES_PER_SEARCH);
  // With nothing to read, a model could only invent.
  const { online } = look;
  if (look.documents === 0 && !online?.urls.length) {
    return { ...state, sourceGaps: look.gaps, answered: false, interruption: online?.failure };
  }
  const notebook = new Notebook({ ...state, sourceGaps: look.gaps });
  if (online?.failure) notebook.noteGaps([{ reason: online.failure.reason }]);
  const found = notebook.show(look.passages) || "The search found nothing.";
  const links = online && showLinks(notebook, online.urls, online);
  const evidence = [found, notebook.showRecalled(look.recalled), links].filter(Boolean).join("\n");
  return tell(
    { ...state, ...notebook.notes, reportedEvidence: evidenceOf(notebook.notes) },
    `${evidence}\n${asked}`,
  );
}

async function reason(agent: Agent, state: Checkpoint, save: (next: Checkpoint) => Promise<void>) {
  const { assignment, lessee, model, tools } = agent;
  lessee.report("model", `asking ${model.name}`);
  const lastTurn = state.cycles === assignment.cycles - 1;
  const notices = [
    ...state.notices,
    ...(lastTurn ? ["This is your last turn. Submit your findings now."] : []),
  ];
  const asked = tell({ ...state, notices: [] }, ...notices);
  await model.call(
    lessee,
    { system: RESEARCH_PROMPT.text, tools: tools.map(describeTool), messages: messagesOf(asked) },
    {
      purpose: "research",
      maxOutputTokens: MAX_OUTPUT_TOKENS * (1 + state.misfires),
      effort: "medium",
      cache: true,
      measured: state.measured,
      record: (reply) => save(withReply(asked, reply)),
    },
  );
}

/** Tells the gatekeeper what the cycle did. It rules the same on a repeat, so this needs no checkpoint. */
async function account(
  agent: Agent,
  state: Checkpoint,
  calls: CycleReport["calls"],
): Promise<Checkpoint> {
  const { bus, assignment, decider, lessee, tools } = agent;
  const { question, fence } = assignment;
  const { tenant, runId, draining } = lessee.job;
  const stall =
    state.recent.length < STALL_WINDOW
      ? undefined
      : await consult(decider, "stalled", { question, cycles: [...state.recent] }, lessee);
  const evidence = { before: state.reportedEvidence, after: evidenceOf(state) };
  const report = {
    runId,
    fence,
    index: state.cycles,
    calls,
    evidence,
    tools: tools.map(({ name }) => name),
    stalled: stall && adviceThat(stall.value, stall),
  };
  const { ruling } = await outlast(() => bus.call(ReportCycle, tenant, report), {
    signal: draining,
  });
  if (!ruling) throw new Superseded();
  return {
    ...state,
    unreported: undefined,
    reportedEvidence: evidence.after,
    notices: [...state.notices, ...ruling.notices],
    interruption: ruling.interruption,
  };
}
