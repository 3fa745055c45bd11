import {
  DescribeScope,
  MEMORY_LIMITS,
  type Access,
  type BodyOf,
  type Briefing,
  type GetBriefing,
} from "#contracts";
import { clip, CotejoError, digest } from "#runtime";
import { queryTermsOf } from "#search";
import type { Entry } from "../index/partition.ts";
import type { Replica } from "../index/replica.ts";
import { isVisibleTo, newestFirst, wordingOf, type Item } from "../item/item.ts";
import { withoutTilde } from "../text/normalize.ts";
import { bearingOf } from "../text/preferences.ts";
import { userStatementsIn, withoutUserStatements } from "../text/user-statements.ts";
import { sightWith } from "./limits.ts";

/** These bound a briefing, whatever the store holds. */
const PREFERENCES = 8;
const LESSONS = 3;
/** The share of a question's words that a lesson, or the question that it came from, must have. */
const SIMILAR = 0.5;
const LIBRARY_PATIENCE_MS = 3_000;

const reminderOf = ({ id, content, user }: Item) => ({
  id,
  ...(user && { private: true }),
  content: clip(content, MEMORY_LIMITS.preferenceChars),
});

function similarTo(question: string, lessons: readonly Entry[]): Entry[] {
  if (lessons.length === 0) return [];
  const terms = queryTermsOf(withoutTilde(question));
  const shared = (entry: Entry) =>
    terms.filter((stems) => stems.some((stem) => entry.terms.includes(stem))).length;
  return lessons
    .map((entry) => ({ entry, count: shared(entry) }))
    .filter(({ count }) => count > 0 && count >= SIMILAR * Math.min(terms.length, 10))
    .sort((a, b) => b.count - a.count || newestFirst(a.entry, b.entry))
    .map(({ entry }) => entry);
}

export async function brief(
  { worker, items, indexes }: Replica,
  tenant: string,
  { question, user, scope }: BodyOf<typeof GetBriefing>,
  access?: Access,
): Promise<Briefing> {
  const [index, revision, library] = await Promise.all([
    indexes.of(tenant),
    items.revision(tenant, user),
    worker.bus
      .call(DescribeScope, tenant, { scope }, LIBRARY_PATIENCE_MS)
      .catch((error: unknown) => {
        if (!(error instanceof CotejoError)) throw error;
      }),
  ]);
  const partitions = index.partitionsOf(user);
  // Preferences and lessons have no evidence, so the library need not be asked.
  const { sees } = sightWith(access, undefined);
  const read = async (entries: readonly Entry[], limit: number) =>
    (
      await items.getAll(
        tenant,
        entries.slice(0, limit).map(({ id }) => id),
      )
    )
      .flatMap(sees)
      .filter((item) => item.status === "active" && isVisibleTo(item, user));
  const applicable = partitions.flatMap(({ preferences }) => [...preferences].sort(newestFirst));
  const [preferences, lessons] = await Promise.all([
    read(applicable, PREFERENCES),
    read(
      similarTo(
        question,
        partitions.flatMap((partition) => [...partition.lessons]),
      ),
      4 * LESSONS,
    ),
  ]);
  // A user's own word outranks the tenant's.
  const isOverridden = (shared: Item) =>
    !shared.user &&
    preferences.some((own) => own.user && bearingOf(own.content, shared.content) === "replaces");
  // A reused answer teaches memory nothing, so a question with a new wish must be researched.
  const hasNewWish = userStatementsIn(question).some(
    (said) =>
      said.type === "preference" &&
      !index.withWording(wordingOf(said)).some((known) => known.user === user),
  );
  return {
    asked: withoutUserStatements(question),
    preferences: preferences.filter((one) => !isOverridden(one)).map(reminderOf),
    lessons: lessons
      .filter((one, at) => lessons.findIndex(({ content }) => content === one.content) === at)
      .slice(0, LESSONS)
      .map(reminderOf),
    basis:
      library && !hasNewWish
        ? digest([library.fingerprint, revision, applicable.map(({ id }) => id)])
        : undefined,
  };
}
