import { LIMITS, type Finding } from "#contracts";
import type { Migration } from "#store";
import { withIds } from "../research/findings.ts";

/**
 * Format 1 has no `kind`, and calls a check by the question "Check N claims". Findings that are not
 * yet in a result get their ids here. A result stays exactly as it was delivered.
 */
const toKinds: Migration = ({ watch, stepsSpent, ...old }) => {
  const run = {
    ...old,
    limits: { ...old.limits, findings: LIMITS.usualFindings },
    delivered: old.stage === "finished" || old.amendments > 0 || undefined,
    // Nothing recorded what its model had read.
    private: (old.mode === "agent" && old.request.user !== undefined) || undefined,
    loopGuard: watch,
    childrenSpent: stepsSpent,
  };
  if (!old.check) return { ...run, ...numbered(old), kind: old.parent ? "step" : "research" };
  const { question, ...request } = old.request;
  const count = Number(/\d+/.exec(question)?.[0]);
  return { ...run, kind: "check", request, check: { ...old.check, count }, revisions: undefined };
};

const numbered: Migration = ({ checked, steps }) => {
  if (!checked) return {};
  let ids = 0;
  function named(findings: Finding[], known?: Finding[]) {
    const given = withIds(findings, ids, known);
    ({ ids } = given);
    return given.findings;
  }
  const [passed, rejected] = [named(checked.passed), named(checked.rejected)];
  const toRevise = named(checked.toRevise, rejected);
  const planned = steps?.map((step: { findings: Finding[] }) => ({
    ...step,
    findings: named(step.findings),
  }));
  return { steps: planned, checked: { ...checked, passed, rejected, toRevise, ids } };
};

export const RUN_MIGRATIONS = [toKinds];
