import type { Bus, Job } from "#bus";
import {
  CHECK_LIMITS,
  ClaimCheck,
  ClaimsChecked,
  jsonBytes,
  LIMITS,
  type CheckedClaim,
  type ClaimToCheck,
  type Mode,
} from "#contracts";
import { Lessee } from "#model";
import { allSettled, clip, newId, oneLine, plural } from "#runtime";
import type { Cascade } from "./cascade.ts";
import {
  decidingEvidence,
  refusal,
  verdictOf,
  type Case,
  type Citation,
  type Ruling,
} from "./case.ts";
import { sourceOpener, type WholeTexts } from "./cited-sources.ts";
import { locateQuote } from "./locating.ts";
import { evidenceAt, shortened } from "./source-text.ts";

/** A claim that rests on a source with no quote shows at most this many of its sentences. */
const SPANS_PER_SOURCE = 2;
/** The lengths to which texts are cut, in turn, until the verdicts fit in a message. */
const CUTS = [LIMITS.quoteChars, 600, 300, 150, 60, 20];

interface Checker {
  readonly bus: Bus;
  readonly cascade: Cascade;
  readonly texts: WholeTexts;
  readonly defaultMode: Mode;
}

/** A case, with what could not be read of the claim's sources. */
interface OpenCase extends Case {
  readonly missing: Ruling | undefined;
  readonly gap: string | undefined;
}

/** The critic alone: checks claims that anyone wrote against the sources that they name. */
export async function check(
  { bus, cascade, texts, defaultMode }: Checker,
  queued: number,
  job: Job,
): Promise<void> {
  const { tenant, runId, messageKey } = job;
  const claim = { runId, job: queued, messageKey, defaultMode };
  const { request } = await bus.call(ClaimCheck, tenant, claim);
  if (!request) return;

  const lessee = new Lessee(bus, job, { role: "critic", round: 0, delivery: newId() });
  const open = sourceOpener(bus, texts, lessee, request.documentSets);
  const opened = await allSettled(
    request.claims.map(async (one) => ({ ...one, outcome: await caseOf(one, open) })),
  );
  const cases = opened.flatMap(({ outcome }) => ("citations" in outcome ? outcome : []));
  const { rulingOn, prompts, interruption } = await cascade.decide(cases, lessee, request);
  const claims = opened.map(({ id, claim: text, outcome }) => ({
    id,
    claim: text,
    ...("citations" in outcome ? concluded(outcome, rulingOn(outcome)) : verdictOf(outcome, [])),
  }));
  const passed = claims.filter(({ verdict }) => verdict === "supported").length;
  lessee.report("critic", `passed ${passed} of ${plural(claims.length, "claim")}`);
  const body = { claims: fitted(claims), prompts, interruption };
  await bus.enqueue(ClaimsChecked, job, body, String(queued));
}

async function caseOf(
  { claim: written, evidence }: ClaimToCheck,
  open: ReturnType<typeof sourceOpener>,
): Promise<OpenCase | Ruling> {
  const claim = written.trim();
  const flaw = flawOf({ claim, evidence });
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
    if (words && !quote) {
      const reason = `"${clip(oneLine(words), 100)}" is not in ${clip(source.of.source, 200)}.`;
      return refusal("fabricated_quote", [reason, gap].join(" ").trim(), ["quote"]);
    }
    citations.push({ of: source.of, quote });
  }
  return missing && citations.length === 0 ? missing : { claim, citations, missing, gap };
}

function flawOf({ claim, evidence }: Omit<ClaimToCheck, "id">): string | undefined {
  if (!claim) return "The claim is empty.";
  if (claim.length > LIMITS.claimChars)
    return `The claim is over ${LIMITS.claimChars} characters. Split it into sentences.`;
  if (evidence.length > CHECK_LIMITS.sourcesPerClaim)
    return `It cites over ${CHECK_LIMITS.sourcesPerClaim} sources or quotes.`;
  if (evidence.some(({ quote = "" }) => quote.length > LIMITS.quoteChars))
    return `A quote is over ${LIMITS.quoteChars} characters. Shorten it, or leave it out.`;
  return undefined;
}

function concluded(one: OpenCase, ruling: Ruling) {
  const evidence = one.citations.flatMap(({ of, quote }, source) => {
    if (quote) return evidenceAt(of, quote) ?? [];
    const found = decidingEvidence(one, ruling, source);
    const distinct = found.filter((a, at) => found.findIndex((b) => b.start === a.start) === at);
    return distinct.slice(0, SPANS_PER_SOURCE);
  });
  return verdictOf(withGaps(one, ruling), evidence, decidingEvidence(one, ruling)[0]);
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

/** No verdict is ever dropped: only the texts beside it get shorter. */
export function fitted(claims: readonly CheckedClaim[]): CheckedClaim[] {
  const cutTo = (chars: number) => {
    const cut = (evidence: CheckedClaim["evidence"][number]) => ({
      ...shortened(evidence, chars),
      source: clip(evidence.source, 2 * chars),
    });
    return claims.map((one) => ({
      ...one,
      claim: clip(one.claim, chars),
      reason: clip(one.reason, Math.min(chars, LIMITS.reasonChars)),
      evidence: one.evidence.map(cut),
      ...(one.span && { span: cut(one.span) }),
    }));
  };
  for (const chars of CUTS) {
    const cut = cutTo(chars);
    if (jsonBytes(cut) <= CHECK_LIMITS.verdictBytes) return cut;
  }
  return cutTo(60).map(({ span: _span, ...one }) => ({ ...one, evidence: [] }));
}
