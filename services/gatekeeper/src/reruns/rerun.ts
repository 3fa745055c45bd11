// The request that asks a finished run again, of the current versions of its documents.
import {
  RenewSets,
  type Access,
  type BatchRequest,
  type BodyOf,
  type Rerun,
  type ResearchRequest,
  type Scope,
} from "#contracts";
import { toUsd } from "#model";
import { invalid } from "#runtime";
import type { Gatekeeper } from "../dispatch/runs.ts";
import { askedIn } from "./asked.ts";

/** The first page of a big library loads all of its names. */
export const LIBRARY_MS = 30_000;

export async function currentVersionOf({ bus }: Gatekeeper, tenant: string, sets: Scope) {
  if (!sets) return undefined;
  const asked = { documentSets: sets, everyFile: true };
  return (await bus.call(RenewSets, tenant, asked, LIBRARY_MS)).documentSets;
}

export async function rerunRequestOf(
  gatekeeper: Gatekeeper,
  tenant: string,
  { of, documentSets: given, totalBudgetUsd, user }: BodyOf<typeof Rerun>,
  access?: Access,
): Promise<ResearchRequest | BatchRequest> {
  const { run, isBatch, rows } = await askedIn(gatekeeper, { tenant, runId: of }, access);
  if (given && rows.some(({ document }) => document))
    throw invalid(`Each row of ${of} has a document of its own, so it cannot be given others.`);
  // The rows of a grid share a few scopes.
  const scopes = new Map<string, Scope>();
  for (const { documentSets } of [run.request, ...rows]) {
    const key = String(documentSets);
    if (!scopes.has(key))
      scopes.set(key, given ?? (await currentVersionOf(gatekeeper, tenant, documentSets)));
  }
  const renewed = ({ documentSets }: { documentSets?: Scope }) => scopes.get(String(documentSets));
  const { batch: _batch, ref, answerType, choices, ...settings } = run.request;
  const shared = { ...settings, user: user ?? settings.user, rerunOf: of };
  const asked = rows.map(({ id, result: _result, ...row }) => ({
    ...row,
    documentSets: row.documentSets && renewed(row),
    rerunOf: id,
  }));
  if (!isBatch) {
    const budgetUsd = totalBudgetUsd ?? settings.budgetUsd;
    const own = { ref, answerType, choices, question: rows[0]?.question ?? "" };
    return { ...shared, ...own, budgetUsd, documentSets: renewed(run.request) };
  }
  const { question: _question, ...ofBatch } = { question: undefined, ...shared };
  return {
    ...ofBatch,
    documentSets: run.kind === "batch" ? renewed(run.request) : given,
    ...(run.kind === "batch" && { title: run.title, workbook: run.workbook }),
    totalBudgetUsd: totalBudgetUsd ?? (run.total && toUsd(run.total.microUsd)),
    rows: asked,
  };
}
