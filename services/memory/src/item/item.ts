import { NO_RUN, type Claim, type Evidence, type Memory, type MemoryType } from "#contracts";
import { digest, oneLine, systemClock } from "#runtime";
import { wordsOf } from "#search";
import { normalize } from "../text/normalize.ts";

/** A memory as it is stored. */
export interface Item extends Omit<Memory, "class" | "scope" | "runId"> {
  readonly runId?: string | undefined;
  readonly tenant: string;
  readonly topicKey?: string | undefined;
  /** `expiresAt` again, as the date that MongoDB deletes by. */
  readonly deleteAt?: Date | undefined;
  readonly vector?: { readonly model: string; readonly base64: string } | undefined;
}

export type NewItem = Pick<Item, "tenant" | "type" | "content" | "trust"> & {
  [Field in keyof Item]?: Item[Field] | undefined;
};

export const CONFIDENCE = { reviewed: 1, checked: 0.9, stated: 0.7, unverified: 0.3 } as const;

const EPISODIC = new Set<MemoryType>(["task", "summary", "lesson"]);

/** The same for texts that differ only in case, spacing or a final stop. Signs and accents count. */
export function wordingOf({ type, content, topic }: Pick<Item, "type" | "content" | "topic">) {
  const words = oneLine(content.toWellFormed().normalize().toLowerCase()).replace(/ ?[.!]$/, "");
  // A lesson is about the question that it came from, which is its topic.
  return digest([type, words, type === "lesson" && topicKeyOf(topic)]);
}

/** An id comes from the wording and the owner, so repeats meet in one document on any replica. */
export const idOf = (item: Pick<Item, "type" | "content" | "topic" | "user">) =>
  digest([item.user ?? "", wordingOf(item)]);

/** The id that a fact stored in format 1 has, and keeps. */
export const firstFormatIdOf = ({ claim, evidence }: Claim) =>
  digest([wordsOf(claim), evidence.map((e) => [e.snapshot, e.start, e.end])]);

export const bytesOf = (base64: string) => new Int8Array(Buffer.from(base64, "base64"));

export const topicKeyOf = (topic: string | undefined) => topic && normalize(topic);

/** Fills in what a draft leaves out, and what follows from its other fields. */
export function itemOf(draft: NewItem, now: string): Item {
  const expiresAt = draft.expiresAt && new Date(draft.expiresAt).toISOString();
  return {
    ...draft,
    id: draft.id ?? idOf(draft),
    content: draft.content.toWellFormed(),
    runId: draft.runId === NO_RUN ? undefined : draft.runId,
    status: draft.status ?? "active",
    confidence: draft.confidence ?? CONFIDENCE[draft.trust],
    evidence: draft.evidence ?? [],
    topicKey: topicKeyOf(draft.topic),
    createdAt: new Date(draft.createdAt ?? now).toISOString(),
    updatedAt: draft.updatedAt ?? now,
    expiresAt,
    deleteAt: expiresAt ? new Date(expiresAt) : undefined,
  };
}

export const isExpired = ({ expiresAt }: Pick<Item, "expiresAt">, now = systemClock.now()) =>
  expiresAt !== undefined && Date.parse(expiresAt) <= now;

type Dated = Pick<Item, "id" | "createdAt">;
export const newestFirst = (a: Dated, b: Dated) =>
  b.createdAt.localeCompare(a.createdAt) || a.id.localeCompare(b.id);

export const isVisibleTo = (item: Pick<Item, "user">, user: string | undefined) =>
  item.user === undefined || item.user === user;

/** Each set of quotes that has passed for the item. */
export const supportsOf = ({ evidence, alsoIn = [] }: Item): Evidence[][] =>
  evidence.length > 0 ? [evidence, ...alsoIn] : [];

export const withSupports = (item: Item, [evidence = [], ...alsoIn]: Evidence[][]): Item => ({
  ...item,
  evidence,
  alsoIn: alsoIn.length > 0 ? alsoIn : undefined,
});

/** `isShown` says which of the items that contradict it the reader may know of. */
export function memoryOf(item: Item, isShown: (id: string) => boolean): Memory {
  const { tenant: _, topicKey: _key, deleteAt: _at, vector: _vector, id, content, ...rest } = item;
  const conflicts = item.conflicts?.filter(isShown) ?? [];
  return {
    id,
    content,
    ...rest,
    runId: item.runId ?? NO_RUN,
    class: EPISODIC.has(item.type) ? "episodic" : "semantic",
    scope: item.user === undefined ? "tenant" : "user",
    conflicts: conflicts.length > 0 ? conflicts : undefined,
  };
}
