import type { Bus, Job } from "#bus";
import {
  CHECK_LIMITS,
  ClaimCheck,
  ClaimsChecked,
  LIMITS,
  verdictsWithin,
  type ClaimToCheck,
  type Evidence,
  type Mode,
} from "#contracts";
import { LeaseClient } from "#model";
import { allSettled, clip, newId, oneLine, plural } from "#runtime";
import {
  decidingEvidence,
  refusal,
  verdictOf,
  type Case,
  type Citation,
  type Ruling,
} from "../claim/case.ts";
import { evidenceFor } from "../claim/cells.ts";
import { evidenceAt, type SourceText } from "../claim/source-text.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { locateQuote } from "../text/locating.ts";
import { sourceOpener, type WholeTexts } from "./cited-sources.ts";
import { claimsAskedIn } from "./texts.ts";

/** A claim that rests on a source with no quote shows at most this many of its sentences. */
const SPANS_PER_SOURCE = 3;

interface CheckParts {
  readonly bus: Bus;
  readonly pipeline: Pipeline;
  readonly texts: WholeTexts;
  readonly defaultMode: Mode;
}

/** A case, with what could not be read of the claim's sources. */
interface OpenCase extends Case {
  /** Where the words that the claim puts in quotation marks stand. */
  readonly quoted: readonly Evidence[];
  readonly missing: Ruling | undefined;
  readonly gap: string | undefined;
}

/** The critic alone: checks claims that anyone wrote against the sources that they name. */
export async function checkClaims(
  { bus, pipeline, texts, defaultMode }: CheckParts,
  queued: number,
  job: Job,
): Promise<void> {
  const { tenant, runId, messageKey } = job;
  const claim = { runId, job: queued, messageKey, defaultMode };
  const { request } = await bus.call(ClaimCheck, tenant, claim);
  if (!request) return;

  const leases = new LeaseClient(bus, job, { role: "critic", round: 0, delivery: newId() });
  const open = sourceOpener(bus, texts, leases, request.documentSets);
  const asked = await claimsAskedIn(request);
  const opened = await allSettled(
    asked.claims.map(async (one) => ({ ...one, caseOrRuling: await caseOf(one, open) })),
  );
  const cases = opened.flatMap(({ caseOrRuling }) =>
    "citations" in caseOrRuling ? caseOrRuling : [],
  );
  const { rulingOn, prompts, interruption } = await pipeline.decide(cases, leases, request);
  const claims = opened.map(({ id, claim: text, caseOrRuling }) => ({
    id,
    claim: text,
    ...("citations" in caseOrRuling
      ? concluded(caseOrRuling, rulingOn(caseOrRuling))
      : verdictOf(caseOrRuling, [])),
  }));
  const passed = claims.filter(({ verdict }) => verdict === "supported").length;
  leases.report("critic", `passed ${passed} of ${plural(claims.length, "claim")}`);
  const body = {
    claims: verdictsWithin(asked.placed(claims), CHECK_LIMITS.verdictBytes),
    prompts,
    interruption,
  };
  await leases.close();
  await bus.enqueue(ClaimsChecked, job, body, String(queued));
}

async function caseOf(
  { claim: written, evidence, quotes = [], before, question }: ClaimToCheck,
  open: ReturnType<typeof sourceOpener>,
): Promise<OpenCase | Ruling> {
  const claim = written.trim();
  const flaw = flawOf({ claim, evidence, quotes });
  if (flaw) return refusal("not_checked", flaw);
  if (evidence.length === 0) return refusal("uncited", "It cites no source.");

  const sources = await allSettled(evidence.map(async (cited) => open(cited)));
  const citations: Citation[] = [];
  let [missing, gap]: [Ruling?, string?] = [];
  for (const [index, source] of sources.entries()) {
    const words = evidence[index]?.quote?.trim();
    if (!("of" in source)) {
      missing ??= source;
      continue;
    }
    const quote = words ? locateQuote(source.of.text, words) : undefined;
    gap ??= source.gap && `Part of ${clip(source.of.source, 100)} was not read: ${source.gap}`;
    if (words && !quote) return fabricated(words, [source], gap);
    citations.push({ of: source.of, quote });
  }
  if (missing && citations.length === 0) return missing;

  const quoted: Evidence[] = [];
  for (const words of quotes) {
    const [found] = citations.flatMap(({ of }) => quotedIn(of, words) ?? []);
    // It may stand in the source that could not be read.
    if (!found) return missing ?? fabricated(words, citations, gap);
    quoted.push(found);
  }
  const context = {
    before: before?.slice(-CHECK_LIMITS.contextChars),
    question: question?.slice(0, CHECK_LIMITS.contextChars),
  };
  return { claim, context, citations, quoted, missing, gap };
}

function fabricated(words: string, sources: readonly Citation[], gap: string | undefined): Ruling {
  const names = clip(sources.map(({ of }) => of.source).join(" or "), 200);
  const reason = `"${clip(oneLine(words), 100)}" is not in ${names}.`;
  return refusal("fabricated_quote", gap ? `${reason} ${gap}` : reason, ["quote"]);
}

/** An author fits a quote's first letter to the sentence, and drops the source's emphasis. */
function quotedIn(of: SourceText, words: string): Evidence | undefined {
  // The search passes over a soft hyphen, which keeps every offset as it was.
  const plain = (text: string) => text.replace(/[*_`]/g, "\u00AD");
  const [first, rest] = [words.charAt(0), plain(words.slice(1))];
  const text = plain(of.text);
  for (const letter of new Set([plain(first), first.toUpperCase(), first.toLowerCase()])) {
    const range = locateQuote(text, letter + rest);
    if (range) return evidenceAt(of, range);
  }
  return undefined;
}

function flawOf({ claim, evidence, quotes = [] }: Omit<ClaimToCheck, "id">): string | undefined {
  if (!claim) return "The claim is empty.";
  if (claim.length > LIMITS.claimChars)
    return `The claim is over ${LIMITS.claimChars} characters. Split it into sentences.`;
  if (Math.max(evidence.length, quotes.length) > CHECK_LIMITS.sourcesPerClaim)
    return `It cites over ${CHECK_LIMITS.sourcesPerClaim} sources or quotes.`;
  if (
    [...quotes, ...evidence.map(({ quote = "" }) => quote)].some(
      ({ length }) => length > LIMITS.quoteChars,
    )
  )
    return `A quote is over ${LIMITS.quoteChars} characters. Shorten it, or leave it out.`;
  return undefined;
}

function concluded(one: OpenCase, ruling: Ruling) {
  const evidence = one.citations.flatMap(({ of, quote }, source) => {
    if (quote) return evidenceFor(one.claim, of, quote) ?? [];
    const found = decidingEvidence(one, ruling, source);
    const distinct = found.filter((a, at) => found.findIndex((b) => b.start === a.start) === at);
    return distinct.slice(0, SPANS_PER_SOURCE);
  });
  const within = (inner: Evidence, outer: Evidence) =>
    inner.snapshot === outer.snapshot && inner.start >= outer.start && inner.end <= outer.end;
  const quoted = one.quoted.filter((quote) => !evidence.some((shown) => within(quote, shown)));
  const checks = one.quoted.length > 0 ? [...new Set(["quote", ...ruling.checks])] : ruling.checks;
  return verdictOf(
    withGaps(one, { ...ruling, checks }),
    [...evidence, ...quoted],
    decidingEvidence(one, ruling)[0],
  );
}

/** A citation that leads nowhere fails its claim, whatever the other sources say for it. */
function withGaps({ missing, gap }: OpenCase, ruling: Ruling): Ruling {
  if (missing && ruling.verdict !== "contradicted") {
    const rest = ruling.verdict === "supported" ? " Its other sources support it." : "";
    return { ...missing, checks: ruling.checks, reason: missing.reason + rest };
  }
  const doubtful = gap && ruling.verdict !== "supported";
  return doubtful ? { ...ruling, reason: `${ruling.reason} ${gap}` } : ruling;
}
