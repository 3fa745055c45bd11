// What a caller with limits may see of the items that its user could.
import { DescribeScope, isFromOutside, markOf, type Access } from "#contracts";
import type { Replica } from "../index/replica.ts";
import { supportsOf, withSupports, type Item } from "../item/item.ts";

const LIBRARY_MS = 30_000;

export interface Sight {
  /** Of the documents in its collections. */
  readonly marks?: ReadonlySet<string> | undefined;
  /** The item with only the evidence that the caller may read, or nothing. */
  readonly sees: (item: Item) => Item[];
}

export const SEES_ALL: Sight = { sees: (item) => [item] };

export function sightWith(access: Access | undefined, marks: Sight["marks"]): Sight {
  function sees(item: Item): Item[] {
    const isShared = item.user === undefined;
    // A run with a user learns nothing shared, so this came from somebody else's.
    if (access?.ownRuns && isShared && item.runId !== undefined) return [];
    if (!access?.collections) return [item];
    // Nothing says which collection a shared note is about.
    if (item.evidence.length === 0) return isShared && item.type !== "preference" ? [] : [item];
    const supports = supportsOf(item).filter((quotes) =>
      quotes.every((one) => marks?.has(markOf(one.snapshot)) || (!isShared && isFromOutside(one))),
    );
    return supports.length > 0 ? [withSupports(item, supports)] : [];
  }
  return { marks, sees };
}

export async function sightOf({ worker }: Replica, tenant: string, access: Access | undefined) {
  if (!access?.collections) return sightWith(access, undefined);
  const { marks } = await worker.bus.call(
    DescribeScope,
    tenant,
    { withMarks: true },
    LIBRARY_MS,
    access,
  );
  return sightWith(access, new Set(marks));
}
