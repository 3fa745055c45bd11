import {
  markOf,
  type BodyOf,
  type Finding,
  type Passed,
  type RunAddress,
  type StoreLesson,
} from "#contracts";
import { clip, currentDate, oneLine, systemClock } from "#runtime";
import type { Replica } from "../index/replica.ts";
import { CONFIDENCE, firstFormatIdOf, idOf, itemOf, wordingOf, type Item } from "../item/item.ts";
import { afterFinding, afterRuling, afterStatement, isTakenBack } from "../item/merging.ts";
import { screened } from "../item/screening.ts";
import type { UserStatement } from "../text/user-statements.ts";

const LESSON_DAYS = 30;

type Origin = RunAddress & { readonly user: string | undefined; readonly now: string };

function factOf({ tenant, runId, user, now }: Origin, { claim, evidence, score }: Finding): Item {
  const confidence = Math.min(score ?? 1, CONFIDENCE.checked);
  return itemOf(
    { tenant, runId, user, type: "fact", trust: "checked", content: claim, evidence, confidence },
    now,
  );
}

async function learnFinding({ items, indexes }: Replica, origin: Origin, finding: Finding) {
  const { tenant, user, runId } = origin;
  const fact = factOf(origin, finding);
  const index = await indexes.of(tenant);
  const wording = wordingOf(fact);
  const twin = index.withWording(wording).find((one) => one.user === user);
  const marks = finding.evidence.map(({ snapshot }) => markOf(snapshot));
  if (index.isRejected(wording, marks)) return undefined;
  const isEcho = twin?.supports.some(
    (quotes) => quotes.map((q) => q.snapshot).join() === marks.join(),
  );
  // From the same run it is a redelivery, whose first handling may not have ended.
  if (isEcho && twin?.runId !== runId) return undefined;
  const shared = await items.getAll(tenant, [
    firstFormatIdOf(finding),
    idOf({ ...fact, user: undefined }),
  ]);
  if (shared.some(isTakenBack)) return undefined;
  const id = twin?.id ?? (user === undefined ? shared[0]?.id : undefined) ?? fact.id;
  return items.update(tenant, id, (stored) => afterFinding(stored, { ...fact, id }));
}

async function learnRuling({ items, indexes }: Replica, origin: Origin, finding: Finding) {
  const { tenant, user } = origin;
  const passed = finding.verdict === "supported";
  const ruled: Item = {
    ...factOf(origin, finding),
    by: finding.reviewed?.by,
    updatedAt: finding.reviewed?.at ?? origin.now,
    ...(!passed && { status: "retracted", reason: "A person overruled the finding." }),
  };
  // What a person rejected is wrong for everyone who has it from the same text.
  const marks = new Set(finding.evidence.map(({ snapshot }) => markOf(snapshot)));
  const twins = (await indexes.of(tenant))
    .withWording(wordingOf(ruled))
    .filter(
      (one) =>
        one.user === user || (!passed && one.supports.flat().some((q) => marks.has(q.snapshot))),
    );
  const stored = user === undefined ? await items.getAll(tenant, [firstFormatIdOf(finding)]) : [];
  const targets = [...stored, ...twins];
  if (!targets.some((one) => one.user === user)) targets.push(ruled);
  const rulings = targets.map(({ id, user: owner }) =>
    items.takingBack(tenant, owner, () =>
      items.update(tenant, id, (old) =>
        old || owner === user ? afterRuling(old, { ...ruled, id, user: owner }) : old,
      ),
    ),
  );
  return (await Promise.all(rulings))[0];
}

/** Stores a run's findings and its requester's statements, and returns the items that may be new. */
export async function learn(
  replica: Replica,
  { tenant, runId }: RunAddress,
  { findings, user }: BodyOf<typeof Passed>,
  userStatements: readonly UserStatement[],
): Promise<Item[]> {
  const origin = { tenant, runId, user, now: currentDate().toISOString() };
  const facts = findings.map(async (finding) => {
    if (finding.evidence.some(({ purged }) => purged)) return undefined;
    if (finding.reviewed) return learnRuling(replica, origin, finding);
    const isFact = finding.verdict === "supported" && finding.evidence.length > 0;
    return isFact ? learnFinding(replica, origin, finding) : undefined;
  });
  const statements = userStatements.map((statement) => {
    const said = itemOf(
      { ...statement, tenant, runId, user, by: user, trust: "stated" },
      origin.now,
    );
    return replica.items.update(tenant, said.id, (stored) => afterStatement(stored, said));
  });
  return (await Promise.all([...facts, ...statements])).filter((item) => item !== undefined);
}

/** The question becomes its topic, by which a similar question finds it. */
export async function learnLesson(
  { items }: Replica,
  tenant: string,
  request: BodyOf<typeof StoreLesson>,
) {
  const { runId, user, question } = request;
  const content = request.lesson.trim();
  if (!content) return;
  const expiresAt = new Date(systemClock.now() + LESSON_DAYS * 86_400_000).toISOString();
  const topic = clip(oneLine(question), 100);
  const lesson = itemOf(
    { tenant, runId, user, type: "lesson", trust: "unverified", content, topic, expiresAt },
    currentDate().toISOString(),
  );
  await items.update(tenant, lesson.id, (stored) => stored ?? screened(lesson));
}
