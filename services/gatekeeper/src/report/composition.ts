// A report's sections and summary. Every sentence and cell is a finding that has passed.
import {
  citations,
  LIMITS,
  type Finding,
  type Result,
  type Section,
  type Statement,
} from "#contracts";
import { plainText, spelledValue, WORDS } from "#exports";
import { clip } from "#runtime";
import { languageOf, type Language } from "#search";
import { answerOf } from "../research/answer.ts";
import { NOTHING_CHECKED } from "../research/question.ts";
import type { Ending } from "../run/run.ts";
import { keptSteps, labelOf, type Report, type ReportStep } from "./outline.ts";

const REASONS = {
  en: {
    failed: "Left out, as it did not pass:",
    absent: "The documents do not say.",
    budget_exhausted: "The budget ran out before it was researched.",
    stopped: "Its research did not finish.",
    doubtful: "What was found may not be the whole answer.",
    overruled: "A person rejected its finding.",
  },
  es: {
    failed: "Se omite, porque no superó la comprobación:",
    absent: "No consta en los documentos.",
    budget_exhausted: "El presupuesto se agotó antes de investigarlo.",
    stopped: "Su investigación no terminó.",
    doubtful: "Puede que lo encontrado no sea la respuesta completa.",
    overruled: "Una persona rechazó su hallazgo.",
  },
};

const idsOf = (findings: readonly Finding[]) => findings.flatMap(({ id }) => id ?? []);

const sentenceOf = (finding: Finding): Statement => ({
  text: plainText(finding.claim),
  findings: idsOf([finding]),
});

function answerIn({ value, findings }: ReportStep, language: Language): Statement | null {
  if (findings.length === 0) return null;
  const spelled = value?.replace(/^(yes|no)(?=$| \()/, (word) =>
    spelledValue(word, WORDS[language]),
  );
  const text = spelled ?? findings.map((finding) => sentenceOf(finding).text).join(" ");
  return { text, findings: idsOf(findings) };
}

function whyMissing({ failed, status, gaps }: ReportStep, language: Language): string {
  const words = REASONS[language];
  if (failed) return `${words.failed} ${failed}`;
  if (status === "budget_exhausted") return words[status];
  const hasLooked = status === "insufficient_evidence" || status === "complete";
  return hasLooked ? words.absent : `${words.stopped} ${gaps[0]?.reason ?? ""}`.trim();
}

/** The findings that the writer pointed to. A sentence that failed gives way to what it rested on. */
function arranged(
  pointers: readonly unknown[],
  all: readonly Finding[],
  passed: readonly Finding[],
) {
  const find = (among: readonly Finding[], id: unknown) => among.filter((one) => one.id === id);
  return pointers.flatMap((id) => {
    const [failed] = find(passed, id).length === 0 ? find(all, id) : [];
    return (failed?.from ?? [id]).flatMap((premise) => find(passed, premise));
  });
}

function sectionsOf(run: Report, steps: readonly ReportStep[], found: Result, language: Language) {
  const all = [...found.findings, ...found.rejected];
  // What a table shows, or an earlier section has said, is not said again.
  const inCells = steps.filter(({ cell }) => cell).flatMap(({ findings }) => findings);
  const said = new Set(inCells.map(({ claim }) => claim));
  const isNew = ({ claim }: Finding) => said.size < said.add(claim).size;
  return (run.outline?.sections ?? []).map(({ heading, table }, index): Section => {
    const own = steps.filter(({ section }) => section === index);
    const asked = own.filter(({ cell }) => !cell);
    const written = run.arrangement?.sections[index];
    const chosen = arranged(written?.sentences ?? [], all, found.findings);
    // The writer may drop a repeat, but not the whole answer to a question.
    const used = new Set(chosen.flatMap(({ id, from = [] }) => [id, ...from]));
    const overlooked = asked.filter(({ findings }) => !findings.some(({ id }) => used.has(id)));
    const prose = () =>
      [...chosen, ...overlooked.flatMap(({ findings }) => findings)].filter(isNew);
    const answers = asked.flatMap((step) => {
      const answer = answerIn(step, language);
      return answer ? [{ ...answer, question: step.question }] : [];
    });
    const rows = table?.rows.map((label, row) => ({
      label,
      cells: own.filter(({ cell }) => cell?.row === row).map((step) => answerIn(step, language)),
    }));
    const failures = (written?.sentences ?? []).flatMap((id) =>
      found.rejected
        .filter((one) => one.id === id)
        .map(({ claim, reason }) => ({ question: claim, reason })),
    );
    return {
      heading,
      ...(table &&
        rows && {
          table: { corner: table.corner, columns: table.columns.map((one) => one.heading), rows },
        }),
      ...(run.mode === "agent"
        ? { layout: written?.layout ?? "prose", sentences: prose().map(sentenceOf) }
        : { layout: "list", sentences: answers }),
      missing: [
        ...own
          .filter(({ findings }) => findings.length === 0)
          .map((step) => ({ question: labelOf(run, step), reason: whyMissing(step, language) })),
        ...failures,
      ],
    };
  });
}

/** `answer` is the summary, or the first sentences, with markers as in any result. */
function withText<R extends Pick<Result, "findings" | "answer" | "summary" | "sections">>(
  report: R,
) {
  const { findings, summary = [], sections = [] } = report;
  const { quotes, numberOf } = citations(findings);
  const opening =
    summary.length > 0 ? summary : sections.flatMap(({ sentences }) => sentences.slice(0, 1));
  const marked = opening.map(({ text, question, findings: ids }) => {
    const evidence = findings
      .filter(({ id = "" }) => ids.includes(id))
      .flatMap((one) => one.evidence);
    const marks = [...new Set(evidence.map(numberOf))].map((number) => `[${number}]`).join("");
    return [question, text.replace(/\[(\d+)\]/g, "($1)"), marks].filter(Boolean).join(" ");
  });
  const sources = new Map(
    quotes.map(({ source, snapshot }) => [source + snapshot, { source, snapshot }]),
  );
  return { ...report, answer: marked.join(" ") || report.answer, sources: [...sources.values()] };
}

export function reportOf(run: Report, ending: Ending) {
  const { outline, checked = NOTHING_CHECKED, limits, request } = run;
  const steps = keptSteps(run);
  const room = { ...limits, findings: limits.findings + checked.ids };
  const base = answerOf({ ...run, steps, limits: room }, ending);
  const title = outline?.title ?? clip(request.question, 200);
  if (run.outlineOnly && outline)
    return { ...base, status: "complete" as const, answer: title, title, outline };
  // Derived findings come last, after what they rest on.
  const findings = [...new Set([...steps.flatMap((step) => step.findings), ...checked.passed])];
  const found = { ...base, findings } as Result;
  const language = languageOf(`${title} ${steps.map(({ question }) => question).join(" ")}`);
  const sections = sectionsOf(run, steps, found, language);
  const summary = (run.arrangement?.summary ?? []).flatMap((id) =>
    findings.filter((one) => one.id === id).map(sentenceOf),
  );
  const missing = sections.flatMap((section) => section.missing);
  const doubtful = steps
    .filter((step) => step.findings.length > 0 && step.status !== "complete")
    .map((step) => ({ question: labelOf(run, step), reason: REASONS[language].doubtful }));
  const gaps = [
    ...("reason" in ending ? [{ reason: ending.reason }] : []),
    ...[...missing, ...doubtful].map(({ question, reason }) => ({
      reason: clip(`${question} — ${reason}`, LIMITS.reasonChars),
    })),
    ...base.gaps.filter(({ source }) => source),
  ];
  return withText({
    ...base,
    plan: undefined,
    status: base.status === "complete" && missing.length > 0 ? "partial" : base.status,
    findings,
    gaps: gaps.slice(0, LIMITS.gapsPerRun),
    title,
    outline,
    summary,
    sections,
  });
}

/** After a person's verdict, the sentences and cells of the findings that are gone go too. */
export function withoutLostStatements(result: Result): Result {
  const words = REASONS[languageOf(result.question)];
  const stands = (statement: Statement | null) =>
    (statement?.findings ?? []).every((id) => result.findings.some((one) => one.id === id));
  const sections = result.sections?.map(({ table, sentences, missing, ...section }) => {
    const cells = (table?.rows ?? []).flatMap(({ label, cells }) =>
      cells.flatMap((cell, at) => (stands(cell) ? [] : `${label}, ${table?.columns[at]}`)),
    );
    const lost = sentences
      .filter((one) => !stands(one))
      .map(({ question, text }) => question ?? text);
    const rows = table?.rows.map((row) => ({
      ...row,
      cells: row.cells.map((c) => (stands(c) ? c : null)),
    }));
    return {
      ...section,
      ...(table && rows && { table: { ...table, rows } }),
      sentences: sentences.filter(stands),
      missing: [
        ...missing,
        ...[...cells, ...lost].map((question) => ({ question, reason: words.overruled })),
      ],
    };
  });
  return withText({
    ...result,
    answer: result.title ?? "",
    summary: result.summary?.filter(stands),
    sections,
  });
}
