import { z } from "zod";
import { LIMITS, type Claim, type Derived, type Evidence } from "#contracts";
import { agentFailure } from "#model";
import { clip, oneLine, unescapeTags } from "#runtime";
import { codePointLength, findQuote } from "#search";
import { evidenceFor } from "../sources/evidence.ts";
import { listOf } from "./repair-output.ts";
import { defineTool, optional, PassageId, WITHIN_RUN, type ToolContext } from "./tool.ts";

/** Fixed, since providers cache a tool's schema. A run that may keep more takes several calls. */
const FINDINGS_PER_CALL = 12;
const MAX_GAPS = 5;
/** A shorter quote may stand in another passage by chance. */
const DISTINCTIVE_CHARS = 20;

const Citation = z.object({ passage: PassageId, quote: z.string().max(LIMITS.quoteChars) });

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
  async run({ findings, conclusions = [], state, gaps = [], short }, context) {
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

/**
 * Forgives a wrong id, and marks or a capital at a quote's ends. Whatever is found, the quote
 * that goes on is the stored text, and one that is found nowhere goes on for the critic to reject.
 */
async function locate(
  cited: z.output<typeof Citation>,
  { sources, notebook, inView }: ToolContext,
): Promise<Evidence[]> {
  const written = unescapeTags(cited.quote);
  const bare = written.replace(/^(?:[\s"'“‘«…]|\.{3})+|[\s"'”’».,;…]+$/g, "");
  const recased = bare.replace(/^\p{L}/u, (c) =>
    c === c.toLowerCase() ? c.toUpperCase() : c.toLowerCase(),
  );
  const wordingIn = (text: string) =>
    findQuote(text, written) ? written : [bare, recased].find((q) => standsWholeIn(text, q));
  const at = async (id: string | undefined) => {
    const place = notebook.passage(id ?? "");
    if (!place) return undefined;
    // Escaping for the prompt cannot always be undone, and where it was not, the length differs.
    const shown = inView.get(id ?? "");
    const intact = shown !== undefined && codePointLength(shown) === place.end - place.start;
    return { place, text: intact ? shown : await sources.textAt(place) };
  };

  let found = await at(cited.passage);
  if (!wordingIn(found?.text ?? "") && bare.length >= DISTINCTIVE_CHARS) {
    const holders = [...inView].filter(([, text]) => wordingIn(text));
    // Two contracts may share a clause, and nothing says which of them was meant.
    if (holders.length === 1) found = (await at(holders[0]?.[0])) ?? found;
  }
  return found ? [evidenceFor(found.place, found.text, wordingIn(found.text) ?? written)] : [];
}

/** Trimmed, "Able to pay 25." would otherwise be found in "unable to pay 25,000". */
function standsWholeIn(text: string, quote: string): boolean {
  const range = findQuote(text, quote);
  const splits = (at: number) =>
    /[\p{L}\p{N}]¦[\p{L}\p{N}]|\d(?:¦[.,]|[.,]¦)\d/u.test(
      `${text.slice(0, at).slice(-2)}¦${text.slice(at, at + 2)}`,
    );
  return range !== undefined && !splits(range.start) && !splits(range.end);
}
