import {
  DescribeScope,
  GetStanding,
  isFromOutside,
  markOf,
  type Evidence,
  type Standing,
} from "#contracts";
import { CotejoError, digest, isOutage, type Stop } from "#runtime";
import type { Library } from "./library.ts";
import type { Listing } from "../files/listing.ts";
import { NewVersion } from "../snapshots/new-version.ts";

/** As many documents as fit in a message. */
const MAX_MARKED = 30_000;

/** How memory and clients learn whether what they kept still matches the library. */
export function serveStanding({
  worker: { bus },
  catalogue,
  snapshots,
  listings,
  visibleTo,
}: Library): Stop[] {
  /** What has become of the document in which a quote stood, given that its text is not current. */
  async function successorOf(tenant: string, listing: Listing, { source, snapshot }: Evidence) {
    const records = await catalogue.filesOnceAt(tenant, snapshot);
    const origins = new Set(records.map(({ origin }) => origin));
    if (origins.size > 0) {
      const file = listing.files.find(({ origin }) => origins.has(origin));
      return file ? { source: file.source, snapshot: file.snapshot } : "removed";
    }
    // Only a row is left, which has no record of its own, and is known by its id.
    const item = await listing.find(source).catch((error: unknown) => {
      if (!(error instanceof CotejoError) || isOutage(error)) throw error;
    });
    if (item?.row) return { source: item.source, snapshot: item.row.snapshot };
    return (await catalogue.parsedFiles.hasRow(tenant, snapshot)) ? "removed" : "untracked";
  }

  return [
    bus.serve(DescribeScope, async ({ scope, withMarks }, tenant, access) => {
      const fingerprint = await listings.fingerprint(tenant, scope);
      if (!withMarks) return { fingerprint };
      const documents = await (await visibleTo(tenant, access).listing(scope)).documents();
      if (documents.length > MAX_MARKED) return { fingerprint };
      const marks = documents.flatMap(({ source, file, row }) =>
        [digest(source), (row ?? file).snapshot ?? ""].map(markOf),
      );
      return { fingerprint, marks };
    }),

    bus.serve(GetStanding, async ({ evidence }, tenant, access) => {
      const listing = await visibleTo(tenant, access).listing();
      const current = await listing.snapshots();
      const versions = new Map<string, NewVersion>();
      const standings = evidence.map(async (quoted): Promise<Standing> => {
        if (quoted.purged) return { state: "removed" };
        if (current.has(quoted.snapshot)) return { state: "current" };
        const isOutside = quoted.supplied || isFromOutside(quoted);
        const before = !isOutside && (await snapshots.get(tenant, quoted.snapshot));
        if (!before) return { state: "untracked" };
        const successor = await successorOf(tenant, listing, quoted);
        if (typeof successor === "string") return { state: successor };
        const { source, snapshot } = successor;
        const passages = snapshot && (await snapshots.get(tenant, snapshot));
        if (!snapshot || !passages) return { state: "changed" };
        const version = versions.get(snapshot) ?? new NewVersion(snapshot, passages);
        versions.set(snapshot, version);
        return version.standingOf({ ...quoted, source }, before);
      });
      return { standings: await Promise.all(standings) };
    }),
  ];
}
