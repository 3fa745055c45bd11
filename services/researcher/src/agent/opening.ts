import type { Overview, OverviewRequest } from "#contracts";
import { consult } from "#decider";
import { Failure } from "#model";
import { joined } from "../context/goal.ts";
import { describeLibrary, NAMED_DOCUMENTS } from "../context/library.ts";
import { bytesOf, View } from "../context/view.ts";
import type { Checkpoint } from "../state/checkpoints.ts";
import { tell } from "../state/conversation.ts";
import { evidenceOf, idsOf, Notebook } from "../state/notebook.ts";
import { overviewFor } from "../tools/browsing.ts";
import { PASSAGES_PER_SEARCH, search } from "../tools/built-in.ts";
import { initialSearch } from "../tools/initial-search.ts";
import { showLinks } from "../tools/web-tools.ts";
import type { Agent, Turn } from "./agent.ts";

/** A first step is taken without the model only when the decider is this sure of it. */
const PLAIN_CHOICE = 0.8;
const PASSAGES_FOR_BOTH_QUESTIONS = 3;
/** About 15,000 tokens. */
const WHOLE_CHARS = 60_000;
/** Shares of what a new conversation can hold. */
const SHARE = { names: 0.15, whole: 0.6 };
const CACHED = { type: "ephemeral" } as const;

/** The first message: the documents, the evidence that needs no model to find, and the goal. */
export async function openConversation(
  agent: Agent,
  turn: Turn,
  state: Checkpoint,
): Promise<Checkpoint> {
  const { established, earlier } = agent.assignment;
  const notebook = new Notebook(state);
  const { freshBytes, turnBytes } = turn.contextBudget;
  // The steps of a plan have done the reading.
  const reads = state.manner === "loop" && established.length === 0;
  const wholeChars = reads ? Math.min(WHOLE_CHARS, Math.floor(SHARE.whole * freshBytes)) : 0;
  const wanted = { limit: NAMED_DOCUMENTS, wholeChars };
  const initial = established.length > 0 ? undefined : await searchFirst(agent, turn, wanted);
  const overview = initial?.overview ?? (await overviewFor(agent.sources, agent.leases, wanted));
  const names = overview ? describeLibrary(overview, SHARE.names * freshBytes) : "";
  const whole = await showWhole(agent, turn, notebook, overview);
  const inWhole = notebook.notes.passages.map((_, index) => `p${index + 1}`);

  const found =
    established.length > 0
      ? await showEstablished(agent, notebook)
      : initial
        ? showInitial(initial, notebook)
        : "No search has been made yet.";
  const text = joined(found, await showEarlier(agent, notebook));
  const failure = initial?.online?.failure;
  // With nothing to read, a model could only invent.
  if (!text && !turn.tools.some(({ source }) => source))
    return { ...state, ...notebook.notes, answered: false, interruption: failure };

  if (failure) notebook.noteGaps([{ reason: failure.reason }]);
  const room = Math.min(turnBytes, (1 - SHARE.names) * freshBytes - bytesOf(whole));
  const evidence = new View(notebook, room, whole ? inWhole : []).fit(
    text || "There are no documents.",
  );
  const { notes } = notebook;
  const given = [...established, ...(earlier?.findings ?? [])].flatMap(({ claim, evidence }) => {
    const ids = idsOf(notes, evidence);
    return ids.length > 0 ? [`Already established (${ids.join(", ")}): ${claim}`] : [];
  });
  const opened = { ...state, ...notes, standing: [...state.standing, ...given], prefix: turn.key };
  const rest = `<evidence>\n${evidence}\n</evidence>\n${turn.goal}`;
  // This block is the same for every question about these documents, so it is cached by itself.
  const cached = { type: "text", text: joined(names, whole), cache_control: CACHED } as const;
  return tell(
    { ...opened, reportedEvidence: evidenceOf(notes) },
    ...(whole ? [cached, `The search for the question found:\n${rest}`] : [joined(names, rest)]),
  );
}

/** Nothing, if the model had better choose the first words to search for. */
async function searchFirst(agent: Agent, { tools }: Turn, overview: OverviewRequest) {
  const { assignment, decider, sources, leases } = agent;
  const { question } = assignment;
  if (tools.includes(search)) {
    const first = await consult(decider, "select", { question }, leases);
    if (first.value !== "search" || first.probability < PLAIN_CHOICE) return undefined;
  }
  return initialSearch(question, sources, leases, { limit: PASSAGES_PER_SEARCH, overview });
}

function showInitial(initial: Awaited<ReturnType<typeof initialSearch>>, notebook: Notebook) {
  const { online } = initial;
  notebook.noteGaps(initial.gaps);
  if (initial.documents === 0 && !online?.urls.length) return "";
  return joined(
    notebook.show(initial.passages) || "The search found nothing.",
    notebook.showRecalled(initial.recalled),
    online && showLinks(notebook, online.urls, online),
  );
}

/** Every passage in scope, if the model's window and the budgets have room for them. */
async function showWhole(
  { model, leases, sources }: Agent,
  { prefix, goal, contextBudget }: Turn,
  notebook: Notebook,
  { whole = [] }: Partial<Overview> = {},
): Promise<string> {
  if (whole.length === 0) return "";
  const trial = new Notebook(notebook.notes);
  const text = `Here is their whole text.\n<evidence>\n${trial.show(whole)}\n</evidence>`;
  if (bytesOf(text) > SHARE.whole * contextBudget.freshBytes) return "";
  const affordable = () =>
    model.canAfford(
      leases,
      { ...prefix, messages: [{ role: "user", content: text + goal }] },
      { purpose: "research", maxOutputTokens: contextBudget.outputTokens, effort: "medium" },
    );
  // So few cost no more than a search's results.
  if (whole.length > PASSAGES_PER_SEARCH && !(await affordable())) return "";
  notebook.notes = trial.notes;
  sources.browsed = true;
  return text;
}

/** They passed in this same run, so their sources need not be documents in scope. */
async function showEstablished({ assignment, sources }: Agent, notebook: Notebook) {
  const findings = assignment.established.map(async ({ claim, evidence }) => ({
    fact: claim,
    passages: await sources.passagesAt(evidence),
  }));
  return notebook.showRecalled(await Promise.all(findings), "established");
}

async function showEarlier({ assignment, sources, leases }: Agent, notebook: Notebook) {
  const { earlier, question, established } = assignment;
  if (!earlier) return "";
  const findings = notebook.showRecalled(
    await sources.citable(earlier.findings),
    "earlier_finding",
  );
  if (established.length > 0) return findings;
  // A follow-up may name its subject only as "it".
  const query = `${question} ${earlier.question}`;
  const passages = await leases
    .tool({ ...search, input: { query } }, () => sources.search(query, PASSAGES_FOR_BOTH_QUESTIONS))
    .then(
      (found) => found.passages,
      (error: unknown) => (error instanceof Failure ? [] : Promise.reject(error)),
    );
  return joined(findings, notebook.show(passages));
}
