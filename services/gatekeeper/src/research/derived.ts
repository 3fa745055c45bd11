// Findings that rest on other findings, in an answer or in a report.
import type { Finding, ReportNotes } from "#contracts";
import { keyOfQuote } from "#exports";
import type { Language } from "#search";
import { establishedBy } from "./findings.ts";
import { NOTHING_CHECKED, type Question } from "./question.ts";

const FALLEN = {
  en: "It rests on a finding that did not pass.",
  es: "Se apoya en un hallazgo que no se aprobó.",
};

/** What a question's conclusions may rest on, from earlier rounds and from its steps. */
export function premisesOf({ steps = [], checked = NOTHING_CHECKED, limits }: Question): Finding[] {
  const passed = [...checked.passed, ...establishedBy(steps, limits.findings, checked.passed)];
  return passed.filter(({ from }) => !from);
}

export const notesOfQuestion = (run: Question): ReportNotes => ({
  findings: premisesOf(run).map(({ id = "", claim, evidence }) => ({
    id,
    claim,
    section: 0,
    statement: `${evidence[0]?.source}: ${claim}`,
  })),
  holes: [],
});

/** A derived finding is cited to the quotes of those that it rests on. */
export function restingOn(derived: Finding, premises: readonly Finding[]): Finding {
  const passed = premises.filter(({ verdict }) => verdict === "supported");
  const quotes = passed.flatMap(({ evidence }) => evidence);
  return {
    ...derived,
    from: [...new Set(premises.flatMap(({ id }) => id ?? []))],
    evidence: [...new Map(quotes.map((quote) => [keyOfQuote(quote), quote])).values()],
  };
}

export const stands = ({ from = [] }: Finding, passed: readonly Finding[]) =>
  from.every((id) => passed.some((one) => one.id === id && one.verdict === "supported"));

/** The same findings, where each that rests on one outside `passed` has failed with it. */
export const failingWithPremises = (
  findings: readonly Finding[],
  passed: readonly Finding[],
  language: Language,
): Finding[] =>
  findings.map((finding) =>
    finding.verdict !== "supported" || stands(finding, passed)
      ? finding
      : { ...finding, verdict: "unsupported", reason: FALLEN[language] },
  );

/** A list of passed findings, parted into those that stand and those whose premise is gone. */
export function withoutFallen(passed: readonly Finding[], language: Language) {
  const now = failingWithPremises(passed, passed, language);
  return {
    findings: now.filter((one, index) => one === passed[index]),
    fallen: now.filter((one, index) => one !== passed[index]),
  };
}
