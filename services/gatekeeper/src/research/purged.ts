// A result and its run, once a document that they quote has been purged.
import { markOf, type Evidence, type Finding, type Result, type Statement } from "#contracts";
import { languageOf } from "#search";
import type { BaseRun } from "../run/run.ts";
import { withoutModelWords } from "../run/trail-words.ts";
import { textOf } from "./answer.ts";
import { basisOf } from "./approval.ts";

/** The marks of the purged snapshots. */
export type Purged = ReadonlySet<string>;

const NOTICE = { en: "Its source was purged.", es: "Su fuente fue purgada." };

export const noticeFor = ({ question }: Pick<Result, "question">) => NOTICE[languageOf(question)];

/** Looks in the JSON, so that a quote is found wherever a later change may keep one. */
export const namesPurged = (json: string, purged: Purged) =>
  Array.from(json.matchAll(/sha256:[0-9a-f]{64}/g)).some(([id]) => purged.has(markOf(id)));

/** Findings keep their places and verdicts. All words that may be the document's go. */
export function withoutPurged(result: Result, purged: Purged): Result {
  const { findings, rejected, claims, texts, short, conflicts, summary, sections, plan } = result;
  const notice = noticeFor(result);
  const isGone = (one: Evidence | undefined) =>
    one !== undefined && purged.has(markOf(one.snapshot));
  const quotesIt = ({ evidence, span }: Finding) => [...evidence, span].some(isGone);
  const emptied = ({ source, snapshot }: Evidence) => ({
    source,
    snapshot,
    start: 0,
    end: 0,
    quote: "",
    purged: true,
  });
  function cleared<F extends Finding>(finding: F): F {
    // A model's claim that cites nothing may have come from any document that it read.
    if (!quotesIt(finding) && (claims || finding.evidence.length > 0)) return finding;
    const evidence = finding.evidence.map((one) => (isGone(one) ? emptied(one) : one));
    return {
      ...finding,
      claim: notice,
      reason: notice,
      evidence,
      span: undefined,
      faults: undefined,
    };
  }
  const lost = new Set(findings.filter(quotesIt).map(({ id }) => id));
  const stated = (one: Statement) =>
    one.findings.some((id) => lost.has(id)) ? { ...one, text: notice } : one;
  const hasFallen = basisOf(result).some(quotesIt);
  const passed = findings.map(cleared);
  const standing = conflicts?.filter(
    ({ evidence, against }) => !isGone(evidence) && !isGone(against),
  );
  return {
    ...result,
    findings: passed,
    rejected: rejected.map(cleared),
    claims: claims?.map(cleared),
    texts: texts?.map((text) => ({ ...text, claims: text.claims.map(cleared) })),
    ...(lost.size > 0 &&
      !claims && { answer: textOf(passed), confidence: { level: "none", reason: notice } }),
    approval: hasFallen ? undefined : result.approval,
    short:
      short && hasFallen
        ? { type: short.type, value: null, findings: [], review: true, reason: notice }
        : short && {
            ...short,
            reason: short.reason && notice,
            suggestion: undefined,
            nearest: short.nearest?.filter((one) => !isGone(one)),
          },
    conflicts: standing?.length ? standing : undefined,
    // A model writes the gaps that name no file, and the steps of a plan.
    gaps: result.gaps.filter(({ source }) => source ?? (result.mode !== "agent" && !sections)),
    plan: sections ? plan : plan?.map((step) => ({ ...step, question: notice, reason: notice })),
    summary: summary?.map(stated),
    sections: sections?.map(({ table, sentences, missing, ...section }) => ({
      ...section,
      table: table && {
        ...table,
        rows: table.rows.map((row) => ({
          ...row,
          cells: row.cells.map((cell) => cell && stated(cell)),
        })),
      },
      sentences: sentences.map(stated),
      missing: missing.map((one) => ({ ...one, reason: notice })),
    })),
  };
}

/** A finished run, with a trail that names only the claims that its result still has. */
export function runWithoutPurged<R extends BaseRun>(run: R, purged: Purged): R {
  if (!run.result) return run;
  const result = withoutPurged(run.result, purged);
  const notice = noticeFor(result);
  const kept = new Set([...result.findings, ...result.rejected].map(({ claim }) => claim));
  const trail = run.trail.map((entry) =>
    entry.type === "step" || (entry.type === "approved" && entry.version && !result.approval)
      ? { ...entry, reason: notice }
      : withoutModelWords(entry, notice, ({ claim }) => kept.has(claim)),
  );
  return { ...run, result, trail, searches: undefined, reuseKey: undefined };
}

/** For a run that has just got its result, and whose job was under way during a purge. */
export function afterPurges<R extends BaseRun>(run: R): R {
  if (!run.purged) return run;
  const purged = new Set(run.purged);
  const quotesOne = namesPurged(JSON.stringify(run.result), purged);
  return { ...(quotesOne ? runWithoutPurged(run, purged) : run), purged: undefined };
}
