import { Interrupted, type Reply } from "#model";
import { clip } from "#runtime";
import { joined, listed, tagged } from "../context/goal.ts";
import { bytesOf, pointersIn, View } from "../context/view.ts";
import { SUMMARY_PROMPT } from "../prompts/summary.ts";
import { withPrompt, type Checkpoint } from "../state/checkpoints.ts";
import {
  blocksIn,
  callsIn,
  describeCall,
  messagesOf,
  tell,
  textIn,
  type Message,
} from "../state/conversation.ts";
import { evidenceOf, idsOf, Notebook } from "../state/notebook.ts";
import type { Agent, Save, Turn } from "./agent.ts";
import { describeRejected } from "./revision.ts";

const SUMMARY_TOKENS = 1_024;
const SUMMARY_CHARS = 1_500;
/** Cautious, because nothing has counted this text for the summary's model. */
const SUMMARY_BYTES_PER_TOKEN = 2;
const RECENT_CALLS = 6;
/** How many passages come along because a rejection, a note or the summary names them. */
const CARRIED_PASSAGES = 3;
/** Shares of a new conversation's room. The latest results have the rest. */
const SHARE = { state: 0.3, history: 0.2, slack: 0.1 };

/**
 * Providers reject edited history, so this starts a new conversation. The summary is only a
 * convenience: all that must survive comes from structured state, and the run goes on without one.
 */
export async function compact(agent: Agent, turn: Turn, state: Checkpoint, save: Save) {
  const { model, leases } = agent;
  const messages = messagesOf(state);
  const restart = async (from: Checkpoint) => save(await restarted(agent, turn, from));
  if (messages.length === 1) return restart(state);

  leases.report("compact", "starting a new conversation from a summary");
  const window = Math.min(await model.contextTokens(leases, "summary"), state.window ?? Infinity);
  const maxOutputTokens = Math.min(SUMMARY_TOKENS, Math.floor(window / 4));
  const frame = [
    tagged("summary", state.summary ?? ""),
    tagged("question", agent.assignment.question),
  ];
  const stepBytes =
    (window - maxOutputTokens) * SUMMARY_BYTES_PER_TOKEN - bytesOf([SUMMARY_PROMPT, frame]);
  const steps = `<steps>\n${latest(messages.slice(0, -1).flatMap(stepsIn), stepBytes).join("\n")}\n</steps>`;
  let reply: Reply | undefined;
  const record = (summarised: Reply) => {
    reply = summarised;
    const written = reply.stopReason === "end_turn" ? textIn(reply.content) : "";
    const summary = clip(written, SUMMARY_CHARS).toWellFormed() || state.summary;
    return restart({ ...withPrompt(state, SUMMARY_PROMPT), summary, settlement: reply.settlement });
  };
  try {
    await model.call(
      leases,
      {
        system: SUMMARY_PROMPT.text,
        messages: [{ role: "user", content: joined(steps, ...frame) }],
      },
      { purpose: "summary", maxOutputTokens, effort: "low", optional: true, record },
    );
  } catch (error) {
    if (reply || !(error instanceof Interrupted)) throw error;
    leases.report("compact", `going on without a summary: ${error.message}`);
    await restart(state);
  }
}

/** By priority: what the run has settled comes first, the goal last, and history gives way. */
async function restarted({ assignment, sources }: Agent, turn: Turn, state: Checkpoint) {
  const { freshBytes } = turn.contextBudget;
  const messages = messagesOf(state);
  const notebook = new Notebook(state);

  const rejected = describeRejected(state, assignment.rejected);
  const notices = state.notices.filter((n) => n !== rejected && !state.standing.includes(n));
  const submitted = state.claims.map((c) => `${c.claim} (${idsOf(state, c.evidence).join(", ")})`);
  const sections = new View(notebook, SHARE.state * freshBytes);
  const settled = [
    listed("This still holds:", "record", state.standing),
    rejected,
    listed("Submitted, so do not submit again:", "findings", [...assignment.passed, ...submitted]),
    listed("Your notes:", "notes", state.jottings),
  ].map((section) => sections.fit(section));

  const summary = clip(state.summary ?? "", (SHARE.history * freshBytes) / 2);
  const calls = messages.flatMap(callsIn).slice(-RECENT_CALLS).map(describeCall);
  const head = joined(
    messages.length > 1 && "You are part way through this research. Passage ids still hold.",
    ...settled,
    summary && tagged("summary", summary),
    listed("Your latest calls:", "calls", latest(calls, (SHARE.history * freshBytes) / 2)),
  );

  const unread = messages.slice(-1).flatMap(stepsIn).join("\n");
  const named = joined(rejected, ...state.jottings, summary).match(/\bp\d+\b/g) ?? [];
  const carried = [...pointersIn(unread), ...[...new Set(named)].slice(0, CARRIED_PASSAGES)];
  const passages = await sources.passagesAt(carried.flatMap((id) => notebook.passage(id) ?? []));
  const view = new View(notebook, (1 - SHARE.slack) * freshBytes - bytesOf([head, notices]));
  const evidence = view.fit(joined(unread, notebook.show(passages)));

  const { notes } = notebook;
  const blank = { history: [], measured: undefined, prefix: turn.key, notices };
  return tell(
    { ...state, ...notes, ...blank, reportedEvidence: evidenceOf(notes) },
    joined(head, `<evidence>\n${evidence}\n</evidence>`, turn.goal),
  );
}

/** A message's calls and results, without thinking, and without what structured state holds. */
function stepsIn(message: Message): string[] {
  if (message.role === "assistant") return callsIn(message).map(describeCall);
  return blocksIn(message).map(
    (text) => /<evidence>\n([^]*)\n<\/evidence>/.exec(text)?.[1] ?? text,
  );
}

/** As many of the last texts as fit. */
function latest(texts: readonly string[], bytes: number): string[] {
  return texts.slice(1 + texts.findLastIndex((text) => (bytes -= bytesOf(text)) < 0));
}
