import { citations, type CheckedClaim, type Evidence, type Result } from "#contracts";
import { cellOf, placesOf, shortWords, WORDS } from "#exports";
import { oneLine } from "#runtime";

function quoted(evidence: Evidence): string {
  const place = [oneLine(evidence.source), ...placesOf(evidence, WORDS.en)].join(", ");
  const cell = cellOf(evidence, WORDS.en);
  return `${place}: ${JSON.stringify(evidence.quote)}${cell ? ` (${cell})` : ""}`;
}

function describeClaim({ id, verdict, claim, reason, span, evidence }: CheckedClaim): string {
  const quotes = (span ? [span] : evidence).map((deciding) => `\n  ${quoted(deciding)}`);
  return `${id}. ${verdict}: ${oneLine(claim)}\n  ${oneLine(reason)}${quotes.join("")}`;
}

/** A result for a model whose client shows it only text. The structured content has all of it. */
export function describeResult(result: Result): string {
  const { id, status, short, claims, conflicts = [], gaps, confidence, cost } = result;
  const quotes = citations(result.findings).quotes.map((quote, n) => `[${n + 1}] ${quoted(quote)}`);
  const sections = [
    short ? Object.values(shortWords(short, WORDS.en)).filter(Boolean) : [],
    ...(claims ? [claims.map(describeClaim)] : [[result.answer], quotes]),
    (short?.nearest ?? []).map((near) => `Nearest, and not an answer: ${quoted(near)}`),
    conflicts.map(({ claim, against }) => `Disputed: ${oneLine(claim)}\n  ${quoted(against)}`),
    gaps.map(({ source, reason }) => oneLine(`Gap: ${source ? `${source}: ` : ""}${reason}`)),
    [`Status: ${status}. Confidence: ${confidence.level}. Cost: $${cost.usd}. Run: ${id}.`],
  ];
  return sections.flatMap((lines) => lines.join("\n") || []).join("\n\n");
}
