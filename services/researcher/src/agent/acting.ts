import type Anthropic from "@anthropic-ai/sdk";
import type { CycleReport, Interruption } from "#contracts";
import { adviceThat, consult, RISKY } from "#decider";
import { agentFailure, Failure, Interrupted } from "#model";
import { allSettled, clip, CotejoError, digest, escapeTags, parseInput } from "#runtime";
import { wordsOf } from "#search";
import { onlyPoints, passagesInView, View } from "../context/view.ts";
import type { Checkpoint } from "../state/checkpoints.ts";
import { describeCall, messagesOf, tell, type Call } from "../state/conversation.ts";
import { evidenceOf, Notebook } from "../state/notebook.ts";
import { calculate } from "../tools/calculate.ts";
import { submitFindings } from "../tools/submission.ts";
import type { Tool, ToolContext } from "../tools/tool.ts";
import type { Agent, Save, Turn } from "./agent.ts";
import { lessonFromTool } from "./lessons.ts";
import { learn } from "./revision.ts";

const MAX_CALLS_PER_TURN = 10;
/** How many times in a row findings may fail their schema. */
const MAX_MALFORMED = 3;
/** How many cycles a decider sees, when asked whether the run has stalled. */
export const STALL_WINDOW = 3;

type CallResult = Anthropic.ToolResultBlockParam & { content: string };

/** What a turn's calls leave behind, besides their results. */
interface SideEffects {
  /** Whether these calls waited for a person. */
  readonly reviewed: boolean;
  readonly standing: string[];
  readonly lessons: string[];
  /** Checkpoints that a call which changes something is about to be sent. */
  readonly begin: (call: Call) => Promise<void>;
}

const perhapsDone = (call: Call) => `Failed, but may have taken effect: ${describeCall(call)}`;

/** Case, accents and punctuation do not make a call a different one, except in arithmetic. */
const fingerprintOf = ({ name, input }: Call) =>
  digest([name, name === calculate.name ? input : wordsOf(JSON.stringify(input))]).slice(0, 12);

/**
 * Runs a turn's calls together. If the gatekeeper stops one, the others' results are kept, so that
 * an approved run takes up just the calls that are left.
 */
export async function act(agent: Agent, turn: Turn, state: Checkpoint, calls: Call[], save: Save) {
  const { sources, leases } = agent;
  const notebook = new Notebook(state);
  const inView = passagesInView(messagesOf(state));
  const context = {
    job: leases.job,
    sources,
    notebook,
    inView,
    maxFindings: agent.assignment.maxFindings,
  };
  const begun = [...(state.begun ?? [])];
  const begin = ({ id }: Call) => {
    begun.push(id);
    return save({ ...state, begun: [...begun] });
  };
  const sideEffects: SideEffects = { reviewed: !!state.results, standing: [], lessons: [], begin };
  let interruption: Interruption | undefined;
  const outcomes = await allSettled(
    calls.map(async (call, index): Promise<CallResult[]> => {
      const earlier = state.results?.find(({ tool_use_id }) => tool_use_id === call.id);
      if (earlier) return [earlier];
      const result = { type: "tool_result", tool_use_id: call.id } as const;
      try {
        if (index >= MAX_CALLS_PER_TURN)
          throw agentFailure(`Make at most ${MAX_CALLS_PER_TURN} calls a turn.`);
        if (state.begun?.includes(call.id)) {
          sideEffects.standing.push(perhapsDone(call));
          throw agentFailure(
            "The run was restarted during this call, and its result was lost. It may have taken effect, so check before you repeat it.",
          );
        }
        const tool = toolNamed(call.name, turn.tools);
        const same = ({ name, input }: Call) =>
          name === call.name && digest(input) === digest(call.input);
        if (tool.effects?.destructive !== false && calls.slice(0, index).some(same))
          throw agentFailure("This repeats a call of the same turn, and was not made twice.");
        return [{ ...result, content: await runTool(agent, tool, call, context, sideEffects) }];
      } catch (error) {
        if (error instanceof Failure || error instanceof CotejoError)
          return [{ ...result, content: escapeTags(error.message).toWellFormed(), is_error: true }];
        if (!(error instanceof Interrupted)) throw error;
        interruption ??= error.interruption;
        return [];
      }
    }),
  );
  const after = () => {
    const standing = [...new Set([...state.standing, ...sideEffects.standing])];
    return learn(agent, { ...state, ...notebook.notes, standing }, sideEffects.lessons);
  };
  if (interruption) return { ...(await after()), results: outcomes.flat(), begun, interruption };

  const view = new View(notebook, turn.contextBudget.turnBytes, inView.keys());
  const results = outcomes
    .flat()
    .map((result) => ({ ...result, content: withAdvice(view.fit(result.content)) }));
  const next = { ...(await after()), results: undefined, begun: undefined };
  const account = cycleRecordOf(state, next, turn.tools, calls, results);
  return tell({ ...next, ...account }, ...results);
}

function withAdvice(result: string): string {
  if (!onlyPoints(result)) return result || "No output.";
  return `${result}\nYou have all of this already. If it answers the question, call submit_findings. If not, search with other words.`;
}

/** What the gatekeeper and the decider are to hear of a cycle. */
function cycleRecordOf(
  before: Checkpoint,
  after: Checkpoint,
  tools: readonly Tool[],
  calls: Call[],
  results: CallResult[],
): Partial<Checkpoint> {
  const unreported: CycleReport["calls"] = calls.map((call, index) => ({
    tool: tools.find(({ name }) => name === call.name)?.name,
    fingerprint: fingerprintOf(call),
    failed: results[index]?.is_error ?? false,
  }));
  const shown = evidenceOf(after) === evidenceOf(before) ? [] : results;
  const cycle = {
    calls: calls.slice(0, MAX_CALLS_PER_TURN).map(describeCall),
    newEvidence: shown.slice(0, MAX_CALLS_PER_TURN).map(({ content }) => clip(content, 600)),
  };
  const refusal = results[unreported.findIndex((c) => c.tool === submitFindings.name && c.failed)];
  const malformed = refusal ? before.malformed + 1 : 0;
  const reason = `The model's findings were sent back ${malformed} times. ${refusal?.content}`;
  return {
    unreported,
    recent: [...before.recent, cycle].slice(-STALL_WINDOW),
    malformed,
    ...(malformed >= MAX_MALFORMED && { interruption: { cause: "failed", reason } }),
  };
}

function toolNamed(name: string, tools: readonly Tool[]): Tool {
  const tool = tools.find((candidate) => candidate.name === name);
  if (tool) return tool;
  throw agentFailure(`There is no such tool. Use ${tools.map((t) => t.name).join(", ")}.`);
}

async function runTool(
  { leases, decider }: Agent,
  tool: Tool,
  call: Call,
  context: ToolContext,
  { reviewed, standing, lessons, begin }: SideEffects,
) {
  const input = parseInput(tool.input, call.input, "input");
  const { name, effects } = tool;
  const harmless = effects?.destructive === false;
  let ran = false;
  const run = async () => {
    if (!harmless) await begin(call);
    ran = true;
    const output = await tool.run(input, context);
    // Passages count when they are shown. An output is progress the first time it is given.
    if (output.startsWith("<output>")) context.notebook.noteSeen(digest(output).slice(0, 12));
    return output;
  };
  // The run's own notes cost nothing, and are no one else's concern.
  if (harmless && effects.reach === "run") return run();

  const shown = Object.values(input).map((v) => (typeof v === "string" ? v : JSON.stringify(v)));
  leases.report(name, shown.join(" "));
  // Reading the tenant's own documents is what the run was asked to do.
  const gate =
    harmless && effects.reach === "tenant"
      ? undefined
      : await consult(
          decider,
          "gate",
          { tool: name, effects, input: JSON.stringify(input) },
          leases,
        );
  const risky = gate && adviceThat(gate.value >= RISKY, gate);
  try {
    const output = await leases.tool({ ...tool, input, risky }, run);
    if (reviewed || !harmless)
      standing.push(`${reviewed ? "Approved and done" : "Done"}: ${describeCall(call)}`);
    return output;
  } catch (error) {
    if (ran && !harmless) standing.push(perhapsDone(call));
    if (!(error instanceof Failure)) throw error;
    if (!ran) standing.push(`Refused: ${error.message}`);
    if (error.report.kind === "tool") lessons.push(lessonFromTool(name, error.report));
    throw error;
  }
}
