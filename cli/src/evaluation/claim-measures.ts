import type { CheckedClaim } from "#contracts";
import type { LabelledClaim } from "./claim-sets.ts";
import { meanOf } from "./measures.ts";

export type Scored = Pick<LabelledClaim, "label"> &
  Pick<CheckedClaim, "verdict" | "checks" | "uncertain">;

const Z_95 = 1.96;

const passed = ({ verdict }: Scored) => verdict === "supported";
const isTrue = ({ label }: Scored) => label === "supported";
const isRight = (one: Scored) => passed(one) === isTrue(one);

const labelOf = ({ verdict }: Scored) =>
  verdict === "supported" || verdict === "contradicted" ? verdict : "unsupported";

function stageOf({ verdict, checks }: Scored) {
  if (verdict === "not_checked") return undefined;
  if (checks.includes("judge")) return "judge";
  return checks.includes("entailment") ? "model" : "rules";
}

/** The mean of the shares of supported claims passed and of other claims stopped. */
function balancedAccuracy(all: readonly Scored[]) {
  const classes = [all.filter(isTrue), all.filter((one) => !isTrue(one))];
  if (classes.some(({ length }) => length === 0))
    return { balancedAccuracy: null, interval95: null };
  let [mean, centre, variance] = [0, 0, 0];
  for (const members of classes) {
    const right = members.filter(isRight).length;
    // One more right and one more wrong in each class keep a small perfect set from seeming certain.
    const [share, size] = [(right + 1) / (members.length + 2), members.length + 2];
    mean += right / members.length / 2;
    centre += share / 2;
    variance += (share * (1 - share)) / size / 4;
  }
  const margin = Z_95 * Math.sqrt(variance);
  const rounded = (value: number) => Number(Math.min(1, Math.max(0, value)).toFixed(4));
  return {
    balancedAccuracy: rounded(mean),
    interval95: [centre - margin, centre + margin].map(rounded),
  };
}

/** Only `supported` passes, so a claim that was not checked counts as stopped. */
export function claimMeasures(all: readonly Scored[]) {
  const by = (stage: string) => all.filter((one) => stageOf(one) === stage);
  const share = (stage: string) => meanOf(all, (one) => stageOf(one) === stage);
  const sure = all.filter(({ uncertain, verdict }) => !uncertain && verdict !== "not_checked");
  return {
    ...balancedAccuracy(all),
    precision: meanOf(all.filter(passed), isTrue),
    recall: meanOf(all.filter(isTrue), passed),
    contradictionsPassed: meanOf(
      all.filter(({ label }) => label === "contradicted"),
      passed,
    ),
    trueCalledContradicted: meanOf(all.filter(isTrue), ({ verdict }) => verdict === "contradicted"),
    threeWayAccuracy: meanOf(all, (one) => one.label === labelOf(one)),
    decidedByRules: share("rules"),
    rightByRules: meanOf(by("rules"), isRight),
    decidedByModel: share("model"),
    rightByModel: meanOf(by("model"), isRight),
    decidedByJudge: share("judge"),
    rightByJudge: meanOf(by("judge"), isRight),
    uncertain: meanOf(all, ({ uncertain = false }) => uncertain),
    rightWhenSure: meanOf(sure, isRight),
    notChecked: all.filter(({ verdict }) => verdict === "not_checked").length,
  };
}
