import {
  citations,
  type Disagreement,
  type Evidence,
  type Result,
  type RunSummary,
  type Searched,
  type TraceEntry,
} from "#contracts";
import {
  approvalWords,
  cellOf,
  leftOutOf,
  placesOf,
  quoteToRead,
  shortWords,
  WORDS,
} from "#exports";
import { clip, oneLine, plural } from "#runtime";

/** Small sums keep their digits, so that a cost is never shown as nothing. */
export const dollars = (usd: number) => `$${usd.toFixed(6).replace(/(\.\d\d\d*?)0+$/, "$1")}`;

function renderSearched({
  method,
  reason,
  documentsInScope,
  documentsConsulted,
}: Searched): string {
  const how = method === "hybrid" ? "by words and meaning" : "by words";
  return [
    `${plural(documentsInScope, "document")}, ${how}; ${documentsConsulted} consulted.`,
    reason,
  ]
    .filter(Boolean)
    .join(" ");
}

const titled = (title: string, lines: string[]) => (lines.length > 0 ? [title, ...lines] : []);

function renderQuote(evidence: Evidence): string {
  const { source, start, end } = evidence;
  if (evidence.purged) return `${source} (purged)`;
  const where = placesOf(evidence, WORDS.en).join(", ") || `characters ${start}–${end}`;
  return `${source} (${where})\n    "${oneLine(quoteToRead(evidence))}"`;
}

export function renderResult(result: Result): string {
  const { status, confidence, cost, models, short } = result;
  const mode = result.runMode ?? result.mode;
  const cited = citations(result.findings);
  const quotes = cited.quotes.map((evidence, index) => {
    // Several findings may each mean another cell of one row.
    const cells = result.findings
      .flatMap((finding) => finding.evidence)
      .flatMap((one) => (cited.numberOf(one) === index + 1 && cellOf(one, WORDS.en)) || []);
    const lines = [`[${index + 1}] ${renderQuote(evidence)}`, ...new Set(cells)];
    return lines.join("\n    ");
  });
  const nearest = short?.nearest ?? [];
  const rejected = leftOutOf(result).map(
    (f) =>
      `  - ${f.claim}\n    ${f.verdict}${f.reviewed ? `, by ${f.reviewed.by}` : ""}: ${f.reason}`,
  );
  const dated = ({ source, date, quote }: Disagreement["against"]) =>
    `    ${source}${date ? ` (${date})` : ""}: "${oneLine(quote)}"`;
  const conflicts = (result.conflicts ?? []).flatMap(({ reason, evidence, against }) => [
    `  - ${reason}`,
    dated(evidence),
    dated(against),
  ]);
  const claims = (result.claims ?? []).map(
    ({ id, claim, verdict, reason }) => `  - ${id}: ${claim}\n    ${verdict}: ${reason}`,
  );
  const plan = (result.plan ?? []).map(
    ({ question, status }, index) => `  ${index + 1}. ${oneLine(question)} (${status})`,
  );
  const gaps = result.gaps.map(
    ({ source, reason }) => `  - ${source ? `${source}: ` : ""}${reason}`,
  );
  const facts = [
    `Status:     ${status} (${[`${mode} mode`, result.strategy ?? [], models].flat().join(", ")})`,
    `Confidence: ${confidence.level}. ${confidence.reason}`,
    `Cost:       ${dollars(cost.usd)}, ${plural(cost.modelCalls, "model call")}, ${plural(cost.toolCalls, "tool call")}`,
    ...(result.retrieval ? [`Searched:   ${renderSearched(result.retrieval)}`] : []),
    ...(result.reused
      ? [`Reused:     the answer of run ${result.reused.from}, as nothing has changed`]
      : []),
    ...(result.approval ? [`Approval:   ${approvalWords(result.approval, WORDS.en)}`] : []),
    `Run:        ${result.id}${result.version ? ` (version ${result.version})` : ""}`,
  ];
  const sections = [
    short ? Object.values(shortWords(short, WORDS.en)).filter(Boolean) : [],
    short && result.findings.length === 0 ? [] : [result.answer],
    result.claims ? [] : quotes,
    titled(
      `${WORDS.en.heading.nearest}:`,
      nearest.map((one) => `  - ${renderQuote(one)}`),
    ),
    titled("Sources disagree:", conflicts),
    titled("Claims:", claims),
    titled("Left out:", result.claims ? [] : rejected),
    titled("Steps:", plan),
    titled("Gaps:", gaps),
    facts,
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? [lines.join("\n")] : [])).join("\n\n");
}

export function renderSummary(run: RunSummary): string {
  const { id, acceptedAt, status, cost, question, changedSources } = run;
  const when = acceptedAt.slice(0, 16).replace("T", " ");
  const columns = [id.padEnd(20), when, status.padEnd(21), dollars(cost.usd).padEnd(9)];
  return [
    ...columns,
    clip(oneLine(question), 60),
    ...(changedSources ? ["[source changed]"] : []),
  ].join("  ");
}

export const renderTraceEntry = ({ at, type, summary }: TraceEntry) =>
  `${at}  ${type.padEnd(9)}  ${oneLine(summary)}`;
