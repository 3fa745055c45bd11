import { z } from "zod";
import { agentFailure } from "#model";
import { oneLine } from "#runtime";
import { pageAt } from "../context/view.ts";
import { listDocuments, outline, readSection } from "./browsing.ts";
import { calculate } from "./calculate.ts";
import { submitFindings } from "./submission.ts";
import {
  defineTool,
  DocumentName,
  optional,
  PassageId,
  READS_TENANT,
  WITHIN_RUN,
  type Tool,
} from "./tool.ts";

export const PASSAGES_PER_SEARCH = 6;
const NOTE_CHARS = 400;
const NOTES_PER_RUN = 50;

export const Query = z.object({ query: z.string().trim().min(1).max(400) });

export const search = defineTool({
  name: "search",
  description:
    "Finds passages in the user's documents. Use the words that the document would use, in its " +
    "language. Do not repeat a query: it gives the same passages.",
  input: Query.extend({
    document: optional(DocumentName).describe("A document's name, to search only that one"),
  }),
  effects: READS_TENANT,
  async run({ query, document }, { sources, notebook }) {
    const { passages, gaps } = await (document
      ? sources.searchWithin(document, query, PASSAGES_PER_SEARCH)
      : sources.search(query, PASSAGES_PER_SEARCH));
    notebook.noteGaps(gaps);
    return (
      notebook.show(passages) ||
      "No passage has these words. Try others, or the documents' own language."
    );
  },
});

const read = defineTool({
  name: "read",
  description:
    "Shows a passage with those around it, or more of a long result. Use it for what is cut " +
    "short or not shown, and not to look for a new subject.",
  input: z.object({ passage: PassageId }),
  effects: READS_TENANT,
  async run({ passage: id }, { sources, notebook, inView }) {
    const [, artifact, from = 0] = /^a(\d+)(?::(\d+))?$/.exec(id) ?? [];
    if (Number(from) < (notebook.notes.artifacts[Number(artifact) - 1]?.length ?? 0))
      return pageAt(`a${artifact}:${from}`);
    const place = notebook.passage(id);
    if (!place) throw agentFailure("There is no such passage. Use an id that you were given.");
    const around = await sources.read([place], 1, 2);
    if (inView.has(id)) return notebook.show(around) || "That source cannot be read further.";
    // First, in case there is room for only one.
    const itself = await sources.passagesAt([place]);
    return notebook.show([...itself, ...around.filter(({ start }) => start !== place.start)]);
  },
});

export const recall = defineTool({
  name: "recall",
  optional: true,
  description:
    "Finds what earlier runs established from these documents, with the passages to cite. " +
    "Not for new subjects: search for those.",
  input: Query,
  effects: READS_TENANT,
  async run({ query }, { sources, notebook }) {
    return (
      notebook.showRecalled(await sources.recall(query)) || "Nothing is remembered about this."
    );
  },
});

const note = defineTool({
  name: "note",
  description:
    "Keeps a lead or a to-do, with its passage ids, for later in a long run, when old turns are " +
    "dropped. Not for findings: no one else sees a note.",
  input: z.object({ text: z.string().trim().min(1).max(NOTE_CHARS) }),
  effects: WITHIN_RUN,
  async run({ text }, { notebook }) {
    const { notes } = notebook;
    const jottings = [...new Set([...notes.jottings, oneLine(text).toWellFormed()])];
    if (jottings.length > NOTES_PER_RUN)
      throw agentFailure(`A run holds at most ${NOTES_PER_RUN} notes. Submit what you have found.`);
    notebook.notes = { ...notes, jottings };
    return "Noted.";
  },
});

export const TOOLS: readonly Tool[] = [
  search,
  read,
  listDocuments,
  outline,
  readSection,
  recall,
  note,
  calculate,
  submitFindings,
];
