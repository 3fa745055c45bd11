import type { Bus, Job } from "#bus";
import {
  GetExcerpts,
  GetSourceSize,
  Judged,
  statementOf,
  type BodyOf,
  type Claim,
  type Evidence,
  type Excerpt,
  type Finding,
  type Proposed,
  type ShortDraft,
} from "#contracts";
import { adviceThat, consult, type Decider } from "#decider";
import { quoteToRead } from "#exports";
import { LeaseClient } from "#model";
import { allSettled, newId, oneLine, plural } from "#runtime";
import { indexOfCodePoint } from "#search";
import {
  decidingEvidence,
  refusal,
  verdictOf,
  type Case,
  type Citation,
  type Ruling,
} from "../claim/case.ts";
import { evidenceFor } from "../claim/cells.ts";
import { excerptText } from "../claim/source-text.ts";
import { findConflicts, newestFirst, opposingClaimsOf } from "../conflicts/conflicts.ts";
import type { PassageSentences } from "../conflicts/sentences.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { LocalChecker } from "../pipeline/local-checker.ts";
import { checkShort } from "../short/short-answer.ts";
import { checkConclusions, checkWriting } from "./derived.ts";

interface ProposalParts {
  readonly bus: Bus;
  readonly pipeline: Pipeline;
  readonly checker: LocalChecker;
  readonly decider: Decider;
  readonly sentences: PassageSentences;
}

const isPassed = ({ verdict }: Finding) => verdict === "supported";

/** Judges what a researcher proposes, and hands the verdicts to the gatekeeper. */
export async function checkProposal(
  { bus, pipeline, checker, decider, sentences }: ProposalParts,
  proposed: BodyOf<typeof Proposed>,
  job: Job,
): Promise<void> {
  const {
    claims: proposedClaims,
    conclusions = [],
    short: draft,
    mode,
    question,
    passed: passedBefore,
    scope,
    parent,
    ...proposal
  } = proposed;
  const sendVerdicts = (body: BodyOf<typeof Judged>) =>
    bus.enqueue(Judged, job, body, String(proposal.job));
  if (proposal.delegated ?? proposal.planned) return sendVerdicts({ ...proposal, findings: [] });

  const { round, job: number } = proposal;
  const holder = { role: "critic", round, job: number, delivery: newId() } as const;
  const leases = new LeaseClient(bus, job, holder, { announceAs: parent });
  if (proposal.draft) {
    const { prompts, ...verdicts } = await checkWriting(
      bus,
      pipeline,
      leases,
      proposal.draft.derived,
    );
    await leases.close();
    return sendVerdicts({ ...proposal, ...verdicts, prompts: [...proposal.prompts, ...prompts] });
  }
  const leaned = proposedClaims[0]?.evidence[0] ?? proposal.leaned;

  async function checkAll(claims: readonly Claim[]) {
    const opened = await Promise.all(
      claims.map(async (claim) => {
        const { excerpts } = await bus.call(GetExcerpts, job.tenant, { spans: claim.evidence });
        return { ...claim, caseOrRuling: caseOf(claim, excerpts) };
      }),
    );
    const cases = opened.flatMap(({ caseOrRuling }) =>
      "citations" in caseOrRuling ? caseOrRuling : [],
    );
    const { rulingOn, ...rest } = await pipeline.decide(cases, leases, { mode });
    const findings = opened.map(({ claim, evidence, caseOrRuling }): Finding => {
      if (!("citations" in caseOrRuling)) return { claim, ...verdictOf(caseOrRuling, evidence) };
      const ruling = rulingOn(caseOrRuling);
      const stored = caseOrRuling.citations.flatMap(
        ({ of, quote }) => (quote && evidenceFor(claim, of, quote)) ?? [],
      );
      return { claim, ...verdictOf(ruling, stored, decidingEvidence(caseOrRuling, ruling)[0]) };
    });
    const upheld = opened.flatMap(({ claim, caseOrRuling: one }) =>
      "citations" in one && rulingOn(one).verdict === "supported" ? { ...one, claim } : [],
    );
    return { findings, upheld, ...rest };
  }
  async function checkDraft(short: ShortDraft) {
    const { excerpts } = await bus.call(GetExcerpts, job.tenant, { spans: short.evidence });
    const opened = caseOf({ claim: "", evidence: short.evidence }, excerpts);
    const decide = async (one: Case) =>
      (await pipeline.decide([one], leases, { mode })).rulingOn(one);
    const citations = "citations" in opened ? opened.citations : undefined;
    return checkShort({ draft: short, question, citations, decide });
  }
  // A failure has the job tried again, which must not begin beside a call that is being paid for.
  const [size, { upheld, ...quoted }] = await allSettled([
    leaned && bus.call(GetSourceSize, job.tenant, { snapshot: leaned.snapshot }),
    checkAll(proposedClaims),
  ]);
  const derived =
    conclusions.length > 0
      ? await checkConclusions(bus, pipeline, leases, conclusions, quoted.findings)
      : undefined;
  const findings = [...quoted.findings, ...(derived?.findings ?? [])];
  const passed = findings.filter(isPassed);
  if (findings.length > 0)
    leases.report("critic", `passed ${passed.length} of ${plural(findings.length, "finding")}`);

  const state = { question, findings: [...passedBefore, ...passed.map(statementOf)] };
  const [short, conflicts, answers] = await allSettled([
    draft && checkDraft(draft),
    findConflicts({ bus, checker, sentences, tenant: job.tenant, scope, question }, upheld),
    // Extractive mode has weighed relevance itself.
    mode === "agent" && state.findings.length > 0
      ? consult(decider, "answered", state, leases)
      : undefined,
  ]);
  // Extraction chose one side by its wording alone, so the answer quotes the other too.
  const opposing =
    mode === "extractive" ? await checkAll(opposingClaimsOf(conflicts, findings)) : undefined;
  // The verdicts may end the run, which charges any open lease in full.
  await leases.close();
  await sendVerdicts({
    ...proposal,
    findings: opposing
      ? newestFirst([...findings, ...opposing.findings.filter(isPassed)], conflicts)
      : findings,
    ...(conflicts.length > 0 && { conflicts }),
    short,
    leaned,
    leanedChars: size?.chars,
    answers: answers && adviceThat(answers.value, answers),
    interruption: proposal.interruption ?? quoted.interruption ?? derived?.interruption,
    prompts: [...proposal.prompts, ...quoted.prompts, ...(derived?.prompts ?? [])],
  });
}

/** Finds each quote in the library's own text, at the offsets that the researcher gave. */
export function caseOf(
  { claim, evidence }: Claim,
  excerpts: readonly (Excerpt | null)[],
): Case | Ruling {
  if (evidence.length === 0) return refusal("uncited", "It cites no passage of the documents.");
  const citations: Citation[] = [];
  for (const [index, cited] of evidence.entries()) {
    const excerpt = excerpts[index];
    if (!excerpt) {
      return refusal("source_unavailable", `No snapshot of ${cited.source} is stored.`, ["quote"]);
    }
    const citation = citationOf(cited, excerpt);
    if (!citation) {
      const reason = `The quote is not in the cited part of ${cited.source}.`;
      return refusal("fabricated_quote", reason, ["quote"]);
    }
    citations.push(citation);
  }
  // A claim that is its quotes without their Markdown is checked as those quotes.
  const isQuoted = claim === oneLine(evidence.map(quoteToRead).join(" "));
  return {
    claim: isQuoted ? oneLine(evidence.map(({ quote }) => quote).join(" ")) : claim,
    citations,
  };
}

function citationOf(cited: Evidence, excerpt: Excerpt): Citation | undefined {
  if (cited.start < excerpt.start || !cited.quote.trim()) return undefined;
  const of = excerptText(cited, excerpt);
  const indexOf = (offset: number) =>
    (of.quotableFrom ?? 0) + indexOfCodePoint(excerpt.text, offset - excerpt.start);
  const quote = { start: indexOf(cited.start), end: indexOf(cited.end) };
  return of.text.slice(quote.start, quote.end) === cited.quote ? { of, quote } : undefined;
}
