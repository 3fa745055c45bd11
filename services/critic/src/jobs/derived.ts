// Checks a report's derived claims against the findings that they rest on, as the gatekeeper has them.
import type { Bus } from "#bus";
import { GetReportNotes, type Derived, type Finding, type ReportNotes } from "#contracts";
import type { LeaseClient } from "#model";
import { refusal, verdictOf, type Case, type Ruling } from "../claim/case.ts";
import { suppliedText } from "../claim/source-text.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { misranked, recompute } from "../rules/derivation.ts";

function caseOf(derived: Derived, { findings, holes }: ReportNotes): Case | Ruling {
  const { claim, from, calculation } = derived;
  const unknown = from.find((id) => !findings.some((one) => one.id === id));
  if (unknown)
    return refusal("unsupported", `It rests on ${unknown}, which is not a passed finding.`, [
      "premises",
    ]);
  const premises = findings.filter(({ id }) => from.includes(id));
  // A claim that compares some cells of a column is about the others too.
  const isCompared = ({ section, column }: ReportNotes["holes"][number]) =>
    column !== undefined &&
    premises.filter((one) => one.section === section && one.column === column).length > 1;
  const lacking = holes.filter(isCompared);
  const failed = lacking.find(({ rejected }) => rejected);
  if (failed)
    return refusal(
      "unsupported",
      `It compares a column with a cell that did not pass. ${failed.statement}`,
      ["premises"],
    );

  const ranking = misranked(derived, premises);
  if (ranking) return refusal("contradicted", ranking, ["premises", "ranking"]);
  const sum = calculation === undefined ? undefined : recompute(claim, calculation, premises);
  if (sum?.fault) return refusal("contradicted", sum.fault, ["premises", "arithmetic"]);
  const uncited = findings.filter(
    (one) => !premises.includes(one) && isCompared({ ...one, rejected: false }),
  );
  const lines = [...premises, ...uncited, ...lacking].map(({ statement }) => statement);
  const text = [...lines, ...(sum ? [`${calculation} = ${sum.value}.`] : [])].join("\n\n");
  return {
    claim,
    citations: [{ of: suppliedText("findings", text), quote: { start: 0, end: text.length } }],
  };
}

export async function checkDerived(
  bus: Bus,
  pipeline: Pipeline,
  leases: LeaseClient,
  all: readonly Derived[],
) {
  const { tenant, runId } = leases.job;
  const notes = await bus.call(GetReportNotes, tenant, { runId });
  const opened = all.map((derived) => ({ derived, caseOrRuling: caseOf(derived, notes) }));
  const cases = opened.flatMap(({ caseOrRuling }) =>
    "citations" in caseOrRuling ? caseOrRuling : [],
  );
  const { rulingOn, ...rest } = await pipeline.decide(cases, leases, { mode: "agent" });
  const findings = opened.map(
    ({ derived: { claim, from, calculation }, caseOrRuling }): Finding => {
      if (!("citations" in caseOrRuling)) return { claim, from, ...verdictOf(caseOrRuling, []) };
      const ruling = rulingOn(caseOrRuling);
      const own = ["premises", ...(calculation ? ["arithmetic"] : [])];
      const checks = [...own, ...ruling.checks.filter((check) => check !== "quote")];
      return { claim, from, ...verdictOf({ ...ruling, checks }, []) };
    },
  );
  return { findings, ...rest };
}
