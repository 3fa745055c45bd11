import { z } from "zod";
import { LIMITS, type Claim, type Derived } from "#contracts";
import { agentFailure } from "#model";
import { clip, oneLine } from "#runtime";
import { Citation, locate } from "./citation.ts";
import { listOf } from "./repair-output.ts";
import { defineTool, optional, WITHIN_RUN } from "./tool.ts";

/** Fixed, since providers cache a tool's schema. A run that may keep more takes several calls. */
const FINDINGS_PER_CALL = 12;
const MAX_GAPS = 5;

const SubmittedFinding = z.preprocess(
  (finding) =>
    typeof finding === "object" && finding && "quote" in finding
      ? { evidence: finding, ...finding }
      : finding,
  z.object({
    claim: z.string().trim().min(1).max(LIMITS.claimChars),
    evidence: listOf(z.array(Citation).max(LIMITS.quotesPerFinding)),
  }),
);

const Place = z.coerce.number();

const SubmittedConclusion = z.object({
  claim: z.string().trim().min(1).max(LIMITS.claimChars),
  from: optional(listOf(z.array(Place))).describe(
    "Which findings of this call it uses, counting from 1. Leave out for all findings so far",
  ),
  calculation: optional(z.string().max(1_000)),
  highest: optional(Place).describe("In a ranking, the finding with the highest figure"),
  lowest: optional(Place),
});

const Short = z.object({
  value: z
    .string()
    .trim()
    .min(1)
    .max(300)
    .describe("yes, no, one of the choices, or a few quoted words"),
  statement: z
    .string()
    .trim()
    .min(1)
    .max(LIMITS.claimChars)
    .describe(
      "The question as a statement, in its own words, with the value in it. For yes or no, " +
        "always what a yes would claim.",
    ),
});

const Submission = z.object({
  findings: listOf(z.array(SubmittedFinding).max(FINDINGS_PER_CALL)),
  conclusions: optional(listOf(z.array(SubmittedConclusion).max(FINDINGS_PER_CALL))),
  state: z
    .enum(["answered", "not_answered", "continuing"])
    .default("answered")
    .describe(
      "answered: your findings together answer the whole question. not_answered: the sources " +
        "answer only part of it, or none. continuing: keep these, and go on looking.",
    ),
  gaps: listOf(z.array(z.string())).optional().describe("What the sources leave open"),
  short: Short.optional().catch(undefined).describe("With state answered: the answer itself"),
});

export const submitFindings = defineTool({
  name: "submit_findings",
  description:
    "Sends findings to the critic. They are kept even if the run is cut short, so in a long " +
    "search submit each as you find it, with state continuing. Not for guesses.",
  input: Submission,
  effects: WITHIN_RUN,
  async run(submission, context) {
    const {
      findings,
      conclusions = [],
      state,
      gaps = [],
      short,
    } = await withoutRemarks(submission);
    const claims = await Promise.all(
      findings.map(async ({ claim, evidence }): Promise<Claim> => ({
        claim: oneLine(claim).toWellFormed(),
        evidence: (await Promise.all(evidence.map((cited) => locate(cited, context)))).flat(),
      })),
    );
    const { notes } = context.notebook;
    const all = latestOf([...notes.claims, ...claims]);
    const drawn = conclusions.map((conclusion) => drawnFrom(claims, conclusion));
    const concluded = latestOf([...(notes.conclusions ?? []), ...drawn]).filter(
      ({ claim }) => !all.some((finding) => finding.claim === claim),
    );
    if (all.length + concluded.length > context.maxFindings) {
      throw agentFailure(
        `A run holds at most ${context.maxFindings} findings, and has ${notes.claims.length}. ` +
          "Submit fewer, and finish.",
      );
    }
    context.notebook.notes = {
      ...notes,
      claims: all,
      conclusions: concluded,
      short: short ?? notes.short,
      gaps: gaps
        .map((gap) => ({ reason: clip(oneLine(gap), LIMITS.reasonChars).toWellFormed() }))
        .filter(({ reason }) => reason)
        .slice(0, MAX_GAPS),
      answered: state === "continuing" ? notes.answered : state === "answered",
    };
    return "Received.";
  },
});

/**
 * "The documents do not say" is a gap. Rejected as uncited, it would come back with any quote at all.
 */
async function withoutRemarks(submission: z.output<typeof Submission>): Promise<typeof submission> {
  const uncited = submission.findings.filter(({ evidence }) => evidence.length === 0);
  if (uncited.length === 0) return submission;
  const { isRemark } = await import("#claims");
  const remarks = uncited.filter(({ claim }) => isRemark(claim, claim));
  const findings = submission.findings.filter((finding) => !remarks.includes(finding));
  const isEmptyAnswer = findings.length === 0 && submission.state === "answered";
  return {
    ...submission,
    findings,
    gaps: [...(submission.gaps ?? []), ...remarks.map(({ claim }) => claim)],
    state: isEmptyAnswer ? "not_answered" : submission.state,
  };
}

/** A claim that is sent again replaces its earlier version. */
const latestOf = <C extends { claim: string }>(claims: readonly C[]) => [
  ...new Map(claims.map((one) => [one.claim, one])).values(),
];

function drawnFrom(
  claims: readonly Claim[],
  { claim, from = [], calculation, highest, lowest }: z.output<typeof SubmittedConclusion>,
): Derived {
  const claimAt = (place = 0) => claims[place - 1]?.claim;
  const named = from.flatMap((place) => claimAt(place) ?? []);
  return {
    claim: oneLine(claim).toWellFormed(),
    // A model that counts across its calls means findings that it has sent, so all will do.
    from: named.length === from.length ? named : [],
    calculation: calculation?.trim().toWellFormed() || undefined,
    highest: claimAt(highest),
    lowest: claimAt(lowest),
  };
}
