import { consult } from "#decider";
import { Failure } from "#model";
import { joined } from "../context/goal.ts";
import { View } from "../context/view.ts";
import type { Checkpoint } from "../state/checkpoints.ts";
import { tell } from "../state/conversation.ts";
import { evidenceOf, idsOf, Notebook } from "../state/notebook.ts";
import { PASSAGES_PER_SEARCH, search } from "../tools/built-in.ts";
import { initialSearch } from "../tools/initial-search.ts";
import { showLinks } from "../tools/web-tools.ts";
import type { Agent, Turn } from "./agent.ts";

/** A first step is taken without the model only when the decider is this sure of it. */
const PLAIN_CHOICE = 0.8;
const PASSAGES_FOR_BOTH_QUESTIONS = 3;

/** The first message: the evidence that needs no model to find, and then the goal. */
export async function openConversation(
  agent: Agent,
  turn: Turn,
  state: Checkpoint,
): Promise<Checkpoint> {
  const { established, earlier } = agent.assignment;
  const notebook = new Notebook(state);
  const found =
    established.length > 0
      ? { text: await showEstablished(agent, notebook), failure: undefined }
      : await showInitialSearch(agent, turn, notebook);
  const text = joined(found.text, await showEarlier(agent, notebook));
  // With nothing to read, a model could only invent.
  if (!text && !turn.tools.some(({ source }) => source))
    return { ...state, ...notebook.notes, answered: false, interruption: found.failure };

  if (found.failure) notebook.noteGaps([{ reason: found.failure.reason }]);
  const evidence = new View(notebook, turn.contextBudget.turnBytes).fit(
    text || "There are no documents.",
  );
  const { notes } = notebook;
  const given = [...established, ...(earlier?.findings ?? [])].flatMap(({ claim, evidence }) => {
    const ids = idsOf(notes, evidence);
    return ids.length > 0 ? [`Already established (${ids.join(", ")}): ${claim}`] : [];
  });
  return tell(
    { ...state, ...notes, standing: given, prefix: turn.key, reportedEvidence: evidenceOf(notes) },
    `<evidence>\n${evidence}\n</evidence>\n${turn.goal}`,
  );
}

async function showInitialSearch(agent: Agent, { tools }: Turn, notebook: Notebook) {
  const { assignment, decider, sources, leases } = agent;
  const { question } = assignment;
  if (tools.includes(search)) {
    const first = await consult(decider, "select", { question }, leases);
    if (first.value !== "search" || first.probability < PLAIN_CHOICE)
      return { text: "No search has been made yet.", failure: undefined };
  }

  const initial = await initialSearch(question, sources, leases, { limit: PASSAGES_PER_SEARCH });
  const { online } = initial;
  notebook.noteGaps(initial.gaps);
  const text =
    initial.documents === 0 && !online?.urls.length
      ? ""
      : joined(
          notebook.show(initial.passages) || "The search found nothing.",
          notebook.showRecalled(initial.recalled),
          online && showLinks(notebook, online.urls, online),
        );
  return { text, failure: online?.failure };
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
