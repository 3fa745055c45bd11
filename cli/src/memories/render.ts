import { NO_RUN, type Memory } from "#contracts";
import { oneLine } from "#runtime";

const day = (time: string) => time.slice(0, 10);

function originOf({ trust, evidence, runId, by }: Memory): string {
  const sources = [...new Set(evidence.map(({ source }) => source))].join(", ");
  const how = {
    checked: `checked against ${sources}`,
    stated: `said by ${by ?? "a person"}`,
    unverified: "unverified",
  };
  return `${how[trust]}${runId === NO_RUN ? "" : ` (run ${runId})`}`;
}

export function renderMemory(memory: Memory): string {
  const { id, content, type, topic, user, status, reason, conflicts, expiresAt } = memory;
  const facts = [
    type,
    originOf(memory),
    topic && `topic: ${topic}`,
    user && `private to ${user}`,
    expiresAt && `expires ${day(expiresAt)}`,
  ];
  return [
    content,
    `${id}  ${facts.filter(Boolean).join(", ")}`,
    status !== "active" && `${status.toUpperCase()}. ${reason ?? ""}`.trim(),
    conflicts && `CONTRADICTED by ${conflicts.join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n    ");
}

export function renderInFull(memory: Memory & { history: Memory[] }): string {
  const { evidence, alsoIn = [], history, supersededBy } = memory;
  const quotes = [...evidence, ...alsoIn.flat()].map(
    ({ source, page, quote }) =>
      `  - ${source}${page ? `, page ${page}` : ""}: "${oneLine(quote)}"`,
  );
  const earlier = history.map(
    (old) => `  - ${day(old.createdAt)}  ${old.id}  ${oneLine(old.content)}`,
  );
  return [
    renderMemory(memory),
    `    ${memory.class}, confidence ${memory.confidence.toFixed(2)}, stored ${day(memory.createdAt)}`,
    ...(supersededBy ? [`Replaced by ${supersededBy}`] : []),
    ...(quotes.length > 0 ? ["Evidence:", ...quotes] : []),
    ...(earlier.length > 0 ? ["Replaces:", ...earlier] : []),
  ].join("\n");
}
