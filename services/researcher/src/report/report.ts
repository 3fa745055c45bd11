// A researcher's two parts in a report: its outline, and once its steps have ended, its writing.
import { posix } from "node:path";
import { z } from "zod";
import type { Bus } from "#bus";
import {
  Derived,
  GetReportNotes,
  Outline,
  REPORT_LIMITS,
  ReportDraft,
  SplitDocuments,
  type Assignment,
  type Proposal,
  type ReportNotes,
} from "#contracts";
import { Interrupted, type LeaseClient, type Model } from "#model";
import { escapeTags, retryOnOutage } from "#runtime";
import { keyOf, type Collection } from "#store";
import { callOnce, type Attempts, type Wanted } from "../agent/one-call.ts";
import { OUTLINE_PROMPT, WRITING_PROMPT } from "../prompts/report.ts";

const LIBRARY_MS = 30_000;
const NAMED_DOCUMENTS = 100;
const NO_CLAIMS = { claims: [], answered: true, gaps: [], prompts: [] } satisfies Proposal;

const Sentences = z.array(z.union([z.string().describe("A finding's id"), Derived]));

const Writing = z
  .object({
    sections: z.array(
      z.object({
        layout: ReportDraft.shape.sections.element.shape.layout.default("prose"),
        sentences: Sentences,
      }),
    ),
    summary: Sentences,
  })
  .refine(
    ({ sections, summary }) =>
      [...summary, ...sections.flatMap(({ sentences }) => sentences)].filter(
        (one) => typeof one !== "string",
      ).length <= REPORT_LIMITS.derived,
    `has over ${REPORT_LIMITS.derived} new claims. Use more findings as they stand`,
  );

/** `json` is the tool's input. */
export type StoredReply = Attempts & { readonly json?: string };

interface Caller {
  readonly model: Model;
  readonly leases: LeaseClient;
  readonly replies: Collection<StoredReply>;
  readonly round: number;
}

async function ask<Input extends z.ZodObject>(
  { replies, ...caller }: Caller,
  wanted: Wanted<Input>,
): Promise<z.output<Input>> {
  const { job } = caller.leases;
  const key = keyOf(job.tenant, job.runId);
  const save = (reply: StoredReply) => retryOnOutage(() => replies.replace(key, reply), job);
  const { json, fault } = await callOnce<Input, { json?: string }>(
    { ...caller, stored: await replies.get(key), save },
    wanted,
    (input) => ({ json: JSON.stringify(input) }),
    {},
  );
  if (json !== undefined) return wanted.tool.input.parse(JSON.parse(json));
  throw new Interrupted("failed", `The model did not use ${wanted.tool.name} properly. ${fault}`);
}

type Documents = readonly { readonly source: string; readonly set: string }[];

function plan(caller: Caller, question: string, documents: Documents, more: boolean) {
  const names = documents.slice(0, NAMED_DOCUMENTS).map(({ source }) => source);
  const listed = [...names, ...(more || names.length < documents.length ? ["…and more"] : [])];
  return ask(caller, {
    system: OUTLINE_PROMPT.text,
    message: () =>
      `<documents>\n${escapeTags(listed.join("\n"))}\n</documents>\n<question>${escapeTags(question)}</question>`,
    tool: {
      name: "submit_outline",
      description: "Starts the research of this outline.",
      input: Outline,
    },
    outputTokens: { usual: 4_096, afterCutOff: 8_192 },
  });
}

/** The rows whose label is the name of one document, with or without its folder and extension. */
function documentsOf({ sections }: Outline, documents: Documents) {
  const namesOf = (source: string) =>
    [source, posix.basename(source), posix.parse(source).name].map((name) => name.toLowerCase());
  return [...new Set(sections.flatMap(({ table }) => table?.rows ?? []))].flatMap((label) => {
    const exact = documents.filter(({ source }) => source === label);
    const [match, another] =
      exact.length > 0
        ? exact
        : documents.filter(({ source }) => namesOf(source).includes(label.toLowerCase()));
    return match && !another ? [{ label, set: match.set }] : [];
  });
}

async function write(caller: Caller, question: string, notes: ReportNotes): Promise<ReportDraft> {
  const shown = (notes.outline?.sections ?? []).map(({ heading, table }, index) => {
    const own = <Note extends { section: number }>(all: Note[]) =>
      all.filter(({ section }) => section === index);
    const lines = [
      `${heading}${table ? " (with a table)" : ""}`,
      ...own(notes.findings).map(({ id, statement }) => `${id}: ${statement}`),
      ...own(notes.holes).map(({ statement }) => statement),
    ];
    return `<section>\n${escapeTags(lines.join("\n"))}\n</section>`;
  });
  const { sections, summary } = await ask(caller, {
    system: WRITING_PROMPT.text,
    message: () => `${shown.join("\n")}\n<question>${escapeTags(question)}</question>`,
    tool: { name: "submit_report", description: "Sends the report to the critic.", input: Writing },
    outputTokens: { usual: 8_192, afterCutOff: 16_384 },
  });
  const derived: Derived[] = [];
  const pointersTo = (sentences: z.infer<typeof Sentences>) =>
    sentences.map((sentence) => {
      if (typeof sentence === "string") return sentence;
      // A conclusion that the summary repeats is checked once.
      const known = derived.findIndex(({ claim }) => claim === sentence.claim);
      return known >= 0 ? known : derived.push(sentence) - 1;
    });
  return {
    sections: sections.map((one) => ({ ...one, sentences: pointersTo(one.sentences) })),
    summary: pointersTo(summary),
    derived,
  };
}

/** Without a model, the outline must be given, and the gatekeeper lists the steps' answers. */
export async function workOnReport(
  bus: Bus,
  { tenant, runId }: { tenant: string; runId: string },
  { question, round, scope }: Assignment,
  caller: Caller | undefined,
): Promise<Proposal> {
  const notes = await bus.call(GetReportNotes, tenant, { runId });
  if (round > 0) {
    if (!caller || notes.findings.length === 0) return NO_CLAIMS;
    const draft = await write(caller, question, notes);
    return { ...NO_CLAIMS, draft, prompts: [WRITING_PROMPT.version] };
  }
  const needsNames = notes.outline?.sections.some(({ table }) => table) ?? true;
  const { documents = [], next } = needsNames
    ? await bus.call(SplitDocuments, tenant, { documentSets: scope }, LIBRARY_MS)
    : {};
  const outline =
    notes.outline ?? (caller && (await plan(caller, question, documents, next !== undefined)));
  if (!outline)
    throw new Interrupted("failed", "Planning a report needs agent mode. Give an outline instead.");
  const planned = { outline, documents: documentsOf(outline, documents) };
  return { ...NO_CLAIMS, planned, prompts: notes.outline ? [] : [OUTLINE_PROMPT.version] };
}
