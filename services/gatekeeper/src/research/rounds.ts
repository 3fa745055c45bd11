// What follows from the critic's verdicts on a proposal.
import type { BodyOf, Finding, Interruption, Judged } from "#contracts";
import { languageOf } from "#search";
import { HARD_CYCLE_CAP } from "../policy/cycle-limit.ts";
import type { Guards } from "../policy/policy.ts";
import { pause } from "../run/review.ts";
import { appendTrail, end, type Context, type Profile } from "../run/run.ts";
import { failingWithPremises, premisesOf, restingOn } from "./derived.ts";
import { distinct, distinctConflicts, isCorrectable, withIds } from "./findings.ts";
import { delegate } from "./plan.ts";
import { NOTHING_CHECKED, type Question } from "./question.ts";

/** A revision is the gatekeeper's own request, so it brings the cycles to carry it out. */
const CYCLES_TO_REVISE = 2;

/** A run that searched more is simply done again by a rerun. */
const RECORDED_SEARCHES = 16;

const SIZES = [
  [10_000, "under 10k characters"],
  [100_000, "10k to 100k characters"],
  [1_000_000, "100k to 1M characters"],
  [Infinity, "over 1M characters"],
] as const;

type Round = BodyOf<typeof Judged>;

/** Takes the critic's verdicts, and then finishes the run, pauses it or sends it back to work. */
export function judged<R extends Question>(
  before: R,
  { verdicts, guards }: { verdicts: Round; guards: Guards },
  context: Context,
): R {
  if (before.result || verdicts.round !== before.round) return before;
  const run = withVerdicts(before, verdicts, context.now);
  if (verdicts.interruption) return interrupt(run, verdicts.interruption, context.now);
  if (verdicts.delegated) return delegate(run, verdicts.delegated, context);

  const cycles = Math.min(
    Math.max(run.limits.cycles, run.cycles + CYCLES_TO_REVISE),
    run.request.limits?.cycles ?? Infinity,
    HARD_CYCLE_CAP,
  );
  const mayRevise = run.mode === "agent" && run.revisions < guards.revisions && cycles > run.cycles;
  // A model that has sent the same rejected claim back would only do so again.
  const isNew = ({ claim, verdict }: Finding) =>
    !before.checked?.toRevise.some((old) => old.claim === claim && old.verdict === verdict);
  if (mayRevise && run.checked?.toRevise.filter(isCorrectable).some(isNew)) {
    const limits = { ...run.limits, cycles };
    return { ...run, stage: "queued", revisions: run.revisions + 1, limits };
  }
  return end(run, { cause: "done", answered: verdicts.answered });
}

/** Gives the findings their ids, by which the conclusions among them then name their premises. */
function identified(run: Question, all: readonly Finding[]) {
  const { passed, rejected, ids } = run.checked ?? NOTHING_CHECKED;
  const known = [...passed, ...rejected];
  const quoted = withIds(
    all.filter(({ from }) => !from),
    ids,
    known,
  );
  const offered = [...premisesOf(run), ...quoted.findings];
  const hasPassed = (claim: string) =>
    offered.some((one) => one.claim === claim && one.verdict === "supported");
  const premises = offered.filter(
    ({ claim, verdict }) => verdict === "supported" || !hasPassed(claim),
  );
  const derived = all
    .filter(({ from }) => from)
    .map((one) =>
      restingOn(
        one,
        premises.filter(({ claim }) => one.from?.includes(claim)),
      ),
    );
  // A person may have rejected a premise in another run, which the critic does not know.
  const checked = failingWithPremises(derived, premises, languageOf(run.request.question));
  const concluded = withIds(checked, quoted.ids, known);
  return { findings: [...quoted.findings, ...concluded.findings], ids: concluded.ids };
}

function withVerdicts<R extends Question>(run: R, verdicts: Round, now: number): R {
  const earlier = run.checked ?? NOTHING_CHECKED;
  const most = run.limits.findings;
  const { findings, ids } = identified(run, verdicts.findings);
  const supported = findings.filter(({ verdict }) => verdict === "supported");
  const passed = distinct([...earlier.passed, ...supported], most);
  const stands = (finding: Finding) => !passed.some(({ claim }) => claim === finding.claim);
  const toRevise = findings.filter((finding) => finding.verdict !== "supported" && stands(finding));
  const checked = {
    ids,
    passed,
    toRevise,
    rejected: distinct([...toRevise, ...earlier.rejected.filter(stands)], most),
    conflicts: distinctConflicts([...(earlier.conflicts ?? []), ...(verdicts.conflicts ?? [])]),
    gaps: verdicts.gaps,
    retrieval: verdicts.retrieval ?? earlier.retrieval,
    prompts: [...new Set([...earlier.prompts, ...verdicts.prompts])],
    answers: verdicts.answers?.probability,
    short: verdicts.short,
    strategy: verdicts.strategy ?? earlier.strategy,
    // An answer whose documents changed between rounds rests on no one basis.
    basis: run.round === 0 || verdicts.basis === earlier.basis ? verdicts.basis : undefined,
  };
  return appendTrail(
    {
      ...run,
      checked,
      searches: searchesAfter(run, verdicts),
      round: run.round + 1,
      profile: profileAfter(run.profile, verdicts),
    },
    ...findings.map(
      ({ id: finding, claim, verdict, reason }) =>
        ({ at: now, type: "verdict", finding, claim, verdict, reason }) as const,
    ),
    ...(verdicts.answers
      ? [{ at: now, type: "advice", question: "answered", ...verdicts.answers } as const]
      : []),
  );
}

function searchesAfter({ round, searches }: Question, verdicts: Round) {
  const earlier = round === 0 ? [] : searches;
  if (!earlier || !verdicts.searches || verdicts.interruption || verdicts.delegated)
    return undefined;
  const all = [...earlier, ...verdicts.searches];
  return all.length > 0 && all.length <= RECORDED_SEARCHES ? all : undefined;
}

function interrupt<R extends Question>(run: R, interruption: Interruption, now: number): R {
  const { cause, reason } = interruption;
  // A step that is stuck is for its plan to deal with, and not for a person.
  const stuck = (cause === "cycles" || cause === "failures") && !run.parent;
  return stuck || cause === "approval"
    ? pause(run, { cause, reason }, now)
    : end(run, interruption);
}

const typeOf = (source: string) =>
  /^https?:\/\//.test(source)
    ? "web"
    : (/\.([a-z][a-z0-9]{0,7})(?:#.*)?$/i.exec(source)?.[1]?.toLowerCase() ?? "other");

/** The first proposal that has findings, and the first source leaned on, describe the run. */
function profileAfter(profile: Profile, { findings, leaned, leanedChars = 0 }: Round): Profile {
  const source = leaned && {
    sourceType: typeOf(leaned.source),
    sourceSize: SIZES.find(([below]) => leanedChars < below)?.[1],
  };
  const firstPass = findings.length > 0 && {
    firstProposed: findings.length,
    firstPassed: findings.filter(({ verdict }) => verdict === "supported").length,
  };
  return { ...source, ...firstPass, ...profile };
}
