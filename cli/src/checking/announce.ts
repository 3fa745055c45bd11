import type { Client } from "#client";
import { GetBudget, GetCheckMode, isWebAddress, type Mode } from "#contracts";
import { invalid, plural } from "#runtime";
import { dollars } from "../render.ts";
import { note } from "../terminal.ts";
import { batchesOf, type CheckOptions } from "./batches.ts";
import type { LinkedFile } from "./linked-files.ts";
import type { Row } from "./row.ts";

/** Says what will be read, where text will go and what it may cost. Returns the promised mode. */
export async function announce(
  client: Client,
  rows: readonly Row[],
  files: readonly LinkedFile[],
  { mode: asked, budgetUsd = Infinity }: CheckOptions,
): Promise<Mode> {
  const [{ judge, localModel, mode: usual }, budget] = await Promise.all([
    client.call(GetCheckMode, {}),
    client.call(GetBudget, {}),
  ]);
  const mode = asked ?? usual;
  if (mode === "extractive") {
    const checks = localModel
      ? "Rules and a local model decide"
      : "Local models are off, so rules alone decide";
    note(`Mode: extractive. ${checks}. No text is sent to a model provider, and it costs nothing.`);
  } else if (judge) {
    const which = judge.all ? "Claims" : "Claims that the local checks leave uncertain";
    note(
      `Mode: agent, with ${judge.model}. ${which} are sent to ${judge.provider}, with excerpts of their sources.`,
    );
    const runs = budget.runLimitUsd * batchesOf(rows).length;
    const most = Math.min(budgetUsd, runs, Math.max(0, budget.limitUsd - budget.spentUsd));
    note(`It can spend at most ${dollars(most)}.`);
  } else {
    throw invalid(
      "Agent mode needs a judge where the critic runs: ANTHROPIC_API_KEY, or ANTHROPIC_BASE_URL with COTEJO_JUDGE_MODEL.",
    );
  }

  const inside = files.filter(({ outside }) => !outside).map(({ name }) => name);
  if (inside.length > 0)
    note(`Reading ${plural(inside.length, "cited file")}: ${inside.join(", ")}`);
  for (const { origin } of files.filter(({ outside }) => outside)) {
    note(`Reading a cited file outside the report's folder: ${origin}`);
  }
  const hosts = rows
    .flatMap(({ evidence, settled }) => (settled ? [] : evidence))
    .flatMap(({ text, source = "" }) =>
      text === undefined && isWebAddress(source) ? (URL.parse(source)?.host ?? []) : [],
    );
  if (hosts.length > 0) note(`Fetching cited pages from ${[...new Set(hosts)].join(", ")}`);
  return mode;
}
