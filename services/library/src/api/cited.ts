import { FindSource, LIMITS, ReadSnapshot } from "#contracts";
import { clip, CotejoError, isOutage, type Stop } from "#runtime";
import type { Library } from "./library.ts";
import { pageOf } from "../files/listing.ts";
import { sentOf } from "../snapshots/snapshots.ts";

/** A longer stretch between two passages is blanks or headings, and might not fit in a message. */
const LEAD_CHARS = 10_000;

/** How the critic reads the whole of a source that a claim names. */
export function serveCited({ worker: { bus }, listings, snapshots }: Library): Stop[] {
  return [
    bus.serve(FindSource, async ({ scope, source: name }, tenant) => {
      try {
        const { source, file, row } = await (await listings.get(tenant, scope)).find(name);
        if (row)
          return { source, snapshot: row.snapshot, title: clip(row.title, LIMITS.nameChars) };
        const reason = file.snapshot
          ? file.reason
          : (file.reason ?? "It has no text of its own. Of JSON Lines, cite a row's id.");
        return { source, snapshot: file.snapshot, reason };
      } catch (error) {
        if (!(error instanceof CotejoError) || isOutage(error)) throw error;
        return { source: name, reason: error.message };
      }
    }),
    bus.serve(ReadSnapshot, async ({ snapshot, from }, tenant) => {
      const all = await snapshots.get(tenant, snapshot);
      if (!all) throw new CotejoError("not_found", `There is no snapshot ${snapshot}.`);
      const some = all
        .slice(from, from + LIMITS.filesPerSet)
        .map((one) => ({ ...sentOf(one), lead: one.lead.slice(-LEAD_CHARS).toWellFormed() }));
      const passages = pageOf(some, 0);
      const end = from + passages.length;
      return { passages, next: end < all.length ? end : undefined };
    }),
  ];
}
