import type { Added, Client } from "#client";
import { LIMITS } from "#contracts";
import { invalid, plural } from "#runtime";
import { note } from "../terminal.ts";
import { readDocuments, type ListedFile } from "./documents.ts";
import { readingProgress } from "./progress.ts";

/** Adds files to the library, with progress and a summary on standard error. */
export async function uploadDocuments(
  client: Client,
  files: readonly ListedFile[],
  collection?: string,
): Promise<Added> {
  const bar = readingProgress(client, files);
  const added = await client
    .addDocuments(readDocuments(files), { collection, onProgress: bar.show })
    .finally(bar.clear);
  note(summaryOf(added));
  return added;
}

/** Adds files, and returns the `documentSets` that limit a request to them. */
export async function uploadScope(client: Client, files: readonly ListedFile[]): Promise<string[]> {
  const { sets } = await uploadDocuments(client, files);
  if (sets.length <= LIMITS.setsPerRun) return sets;
  throw invalid("These are too many files for --docs. They were added, so leave --docs out.");
}

function summaryOf({ reports, sent }: Added): string {
  if (reports.length === 0) {
    return "Found no files. Hidden ones, and those that a .gitignore names, are skipped.";
  }
  const count = (status: string) => reports.filter((report) => report.status === status).length;
  const replaced = reports.filter(({ change }) => change === "replaced").length;
  const [unread, partial] = [count("unread"), count("partial")];
  return [
    `Read ${plural(reports.length - unread, "file")}`,
    partial > 0 ? ` (${partial} in part)` : "",
    unread > 0 ? `, and could not read ${unread}.` : ".",
    sent < reports.length - unread ? ` New or changed: ${sent}.` : "",
    replaced > 0 ? ` Replaced: ${replaced}.` : "",
  ].join("");
}

/** The sets of a collection and of some files. Nothing, if neither is given: the whole library. */
export async function scopeOf(
  client: Client,
  files: readonly ListedFile[] | undefined,
  collection: string | undefined,
): Promise<string[] | undefined> {
  if (!files && !collection) return undefined;
  const collected = collection ? await client.setsOfCollection(collection) : [];
  return [...collected, ...(files ? await uploadScope(client, files) : [])];
}
