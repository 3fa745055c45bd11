// Checks derived claims against the findings that they rest on, as the gatekeeper has them.
import type { Bus } from "#bus";
import { GetReportNotes, type Derived, type Finding, type ReportNotes } from "#contracts";
import type { LeaseClient } from "#model";
import { clip } from "#runtime";
import { refusal, verdictOf, type Case, type Ruling } from "../claim/case.ts";
import { suppliedText } from "../claim/source-text.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { misranked, recompute } from "../rules/derivation.ts";

function caseOf(derived: Derived, { findings, holes }: ReportNotes): Case | Ruling {
  const { claim, from, calculation } = derived;
  const unknown = from.find((id) => !findings.some((one) => one.id === id));
  if (unknown)
    return refusal(
      "unsupported",
      `It rests on a finding that did not pass: "${clip(unknown, 200)}"`,
      ["premises"],
    );
  if (from.length === 0) return refusal("uncited", "It rests on no finding.", ["premises"]);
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

const notesOf = (bus: Bus, { job }: LeaseClient) =>
  bus.call(GetReportNotes, job.tenant, { runId: job.runId });

export const checkWriting = async (
  bus: Bus,
  pipeline: Pipeline,
  leases: LeaseClient,
  all: readonly Derived[],
) => checkDerived(pipeline, leases, all, await notesOf(bus, leases));

/** `judged` are the findings that came with them. Each finding's claim stands in for its id. */
export async function checkConclusions(
  bus: Bus,
  pipeline: Pipeline,
  leases: LeaseClient,
  conclusions: readonly Derived[],
  judged: readonly Finding[],
) {
  const earlier = (await notesOf(bus, leases)).findings;
  const fresh = judged
    .filter(({ verdict }) => verdict === "supported")
    .map(({ claim, evidence }) => ({ claim, statement: `${evidence[0]?.source}: ${claim}` }));
  const premises = new Map([...earlier, ...fresh].map((one) => [one.statement, one]));
  const findings = [...premises.values()].map((one) => ({ ...one, id: one.claim, section: 0 }));
  const every = [...new Set([...earlier, ...judged].map(({ claim }) => claim))];
  const all = conclusions.map((one) => (one.from.length > 0 ? one : { ...one, from: every }));
  return checkDerived(pipeline, leases, all, { findings, holes: [] });
}

async function checkDerived(
  pipeline: Pipeline,
  leases: LeaseClient,
  all: readonly Derived[],
  notes: ReportNotes,
) {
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
