// The local checks, in the order in which they run. The judge comes after them, in `pipeline.ts`.
import type { Assessment, Decision, Ruling } from "../claim/case.ts";
import { byEntailment, type Reading } from "../entailment/inference.ts";
import { PASS } from "../entailment/scoring.ts";
import { byConditions } from "../rules/conditions.ts";
import { bySign, bySubject } from "../rules/ownership.ts";
import { byDenial, byFigures, byNegation, byWording } from "../rules/rules.ts";
import { byCell, byRow } from "../rules/table-cells.ts";
import type { Inquiry } from "../text/inquiry.ts";

interface Check {
  readonly name: string;
  /** Raise it with any change to what the check decides: stored verdicts are keyed by it. */
  readonly version: number;
  /** A verdict names the checks that decided it, and any of these that it went through. */
  readonly alwaysNamed?: true;
}

interface Deciding extends Check {
  decide(inquiry: Inquiry, settings: Reading): Decision | undefined | Promise<Decision>;
}

interface Reviewing extends Check {
  review(inquiry: Inquiry, passed: Decision): Decision | undefined;
}

/** The first to decide ends the search. The last always decides. */
const DECIDING: readonly Deciding[] = [
  { name: "table", version: 1, decide: byRow },
  { name: "cell", version: 1, decide: byCell },
  { name: "numbers", version: 2, decide: byFigures, alwaysNamed: true },
  { name: "verbatim", version: 2, decide: byWording },
  { name: "negation", version: 1, decide: byNegation },
  { name: "sign", version: 1, decide: bySign },
  { name: "subject", version: 1, decide: bySubject },
  { name: "entailment", version: 2, decide: byEntailment },
];

/** Each may undo a pass. */
const REVIEWING: readonly Reviewing[] = [
  { name: "denial", version: 1, review: byDenial },
  { name: "conditions", version: 1, review: byConditions },
];

/** Of how a claim and its sources are read, which every check depends on. */
const TEXT_VERSION = "text@2";

export const CHECKS_VERSION = [
  TEXT_VERSION,
  ...[...DECIDING, ...REVIEWING].map(({ name, version }) => `${name}@${version}`),
].join(" ");

/** The strict setting comes after the cache, so that asking for it runs no model again. */
export function strictly(ruling: Ruling): Ruling {
  if (ruling.verdict !== "supported" || ruling.score >= PASS.strict) return ruling;
  const reason = "The source may support this, but not surely enough for the strict setting.";
  const checks = [...ruling.checks, "strict"];
  return { ...ruling, verdict: "unsupported", reason, checks, uncertain: true };
}

export async function runChecks(inquiry: Inquiry, settings: Reading): Promise<Assessment> {
  const checks: string[] = [];
  for (const check of DECIDING) {
    const decision = await check.decide(inquiry, settings);
    if (check.alwaysNamed || (decision && decision.verdict !== "not_checked"))
      checks.push(check.name);
    if (!decision) continue;
    for (const later of decision.verdict === "supported" ? REVIEWING : []) {
      const undone = later.review(inquiry, decision);
      if (undone) return { ...undone, checks: [...checks, later.name] };
    }
    return { ...decision, checks };
  }
  throw new Error("No check decided.");
}
