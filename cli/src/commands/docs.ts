import { resolve } from "node:path";
import { Option, type Command } from "commander";
import { awaitReading, type Client } from "#client";
import {
  CollectionName,
  collectionTitleOf,
  collectionTitlesOf,
  RemoveDocument,
  RereadDocuments,
  SnapshotId,
  type AddedFile,
  type FileReport,
  type PurgeDocument,
  type ReplyOf,
  type RereadFile,
} from "#contracts";
import { CotejoError, invalid, parseInput, plural } from "#runtime";
import { commandLine, show, withClient, withErasure, type ContextOf } from "../command.ts";
import { listDocuments, type ListedFile } from "../files/documents.ts";
import { readingProgress } from "../files/progress.ts";
import { uploadDocuments } from "../files/upload.ts";
import { note } from "../terminal.ts";

interface Options {
  collection?: string;
  snapshot?: string;
  replaces?: string;
  purge?: boolean;
}

export const collectionOption = (description: string) =>
  new Option("--collection <name>", description).argParser((name) =>
    parseInput(CollectionName, name, "collection name"),
  );

function parseSnapshot(text: string): string {
  if (SnapshotId.safeParse(text).success) return text;
  throw invalid('A snapshot is "sha256:" and 64 hexadecimal digits, as a result gives it.');
}

function renderReport(report: FileReport & { collections?: string[] }): string {
  const { status, source, reason, collections = [] } = report;
  const tags = collections.length > 0 ? `  [${collectionTitlesOf(collections)}]` : "";
  return `${status.padEnd(8)}${source}${tags}${reason ? `\n        ${reason}` : ""}`;
}

function renderAdded({ source, change, alsoIn, candidates = [], ...report }: AddedFile): string {
  const outcome = alsoIn ? `${change}, also in ${collectionTitlesOf(alsoIn)}` : change;
  const kept = candidates.map(
    (one) => `\n        Kept beside ${one.source}, which it did not replace.`,
  );
  return (
    renderReport({ ...report, source: `${source}  (${outcome ?? "not added"})` }) + kept.join("")
  );
}

const OUTCOMES = {
  reread: "read again",
  current: "up to date",
  no_original: "stored without its original",
  failed: "left as it was",
};

const renderReread = ({ source, outcome, ...report }: RereadFile) =>
  renderReport({ ...report, source: `${source}  (${OUTCOMES[outcome]})` });

function renderPurged({
  source,
  versions,
  runs,
  memories,
  keptFor,
}: ReplyOf<typeof PurgeDocument>) {
  const quotes = `${plural(runs, "run")} and ${plural(memories, "memory item")}`;
  const purged = `Purged ${plural(versions, "version")} of ${source}, and its quotes in ${quotes}.`;
  if (keptFor.length === 0) return purged;
  return `${purged}\nThe same bytes or text stay, with their quotes, as part of: ${keptFor.join(", ")}. Purge that too to remove them.`;
}

export function addDocs(program: Command, contextOf: ContextOf): void {
  const docs = program.command("docs").description("add, see and remove documents");

  docs
    .command("add")
    .description("read files and folders into the library; only what changed is read again")
    .argument("<path...>")
    .addOption(collectionOption("also put them in this collection"))
    .option("--replaces <source>", "the document that this one file is a new version of")
    .action(async (paths: string[], { collection, replaces }: Options, command: Command) => {
      const context = contextOf(command);
      const files = await listDocuments(paths);
      if (replaces !== undefined && (!replaces || files.length !== 1))
        throw invalid("--replaces takes a source, and goes with exactly one file.");
      await withClient(context, ["library"], async (client) => {
        const upload = (some: ListedFile[]) => uploadDocuments(client, some, collection);
        const { reports } = await (replaces
          ? orAsPath(replaces, (source) =>
              upload(files.map((file) => ({ ...file, replaces: source }))),
            )
          : upload(files));
        for (const report of await toldApart(client, files, reports)) {
          show(context, report, renderAdded);
        }
        if (reports.some(({ candidates }) => candidates)) {
          const how = commandLine(context, "docs add FILE --replaces SOURCE");
          note(`If a file is a new version of a document, remove its copy and use \`${how}\`.`);
        }
      });
    });

  docs
    .command("reread")
    .description("read the stored files again with today's reader; earlier quotes stay valid")
    .argument("[source]", "only this document")
    .addOption(collectionOption("only this collection"))
    .action((source: string | undefined, { collection }: Options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["library"], async (client) => {
        const all = (named?: string) =>
          reread(client, { source: named, collection }, context.signal);
        const reports = await (source === undefined ? all() : orAsPath(source, all));
        for (const report of reports) show(context, report, renderReread);
        const count = (wanted: string) =>
          reports.filter(({ outcome }) => outcome === wanted).length;
        note(`Read ${count("reread")} of ${plural(reports.length, "file")} again.`);
        if (count("no_original") > 0)
          note(
            `Stored without an original: ${count("no_original")}. Add them again to have them read.`,
          );
      });
    });

  docs
    .command("list")
    .description("list the library's files, and what could not be read")
    .addOption(collectionOption("only this collection"))
    .action(({ collection }: Options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["library"], async (client) => {
        let isEmpty = true;
        for await (const { source, status, reason, collections } of client.listDocuments(
          collection,
        )) {
          isEmpty = false;
          const tags = collections.length > 0 && { collections };
          show(context, { source, status, reason, ...tags }, renderReport);
        }
        if (isEmpty)
          note(
            `There are no documents yet. Add some with \`${commandLine(context, "docs add PATH")}\`.`,
          );
      });
    });

  docs
    .command("show")
    .description("print the text that was read from a document")
    .argument("[source]", "as a citation or `docs list` gives it, or the file's path")
    .option("--snapshot <id>", "the version that a result cites", parseSnapshot)
    .action((source: string | undefined, { snapshot }: Options, command: Command) => {
      const context = contextOf(command);
      if (!source && !snapshot) throw invalid("Give a source, or a snapshot with --snapshot.");
      return withClient(context, ["library"], async (client) => {
        const { snapshot: _, ...document } = await (source && !snapshot
          ? orAsPath(source, (name) => client.showDocument({ source: name }))
          : client.showDocument({ source, snapshot }));
        if (document.reason && !context.json) note(`${document.source}: ${document.reason}`);
        show(context, document, ({ text }) => text.replaceAll("\f", ""));
      });
    });

  docs
    .command("remove")
    .description("take a file out of the library; results that cite it still resolve")
    .argument("<source>", "as `docs list` gives it, or the file's path")
    .addOption(collectionOption("take it out of this collection only"))
    .option("--purge", "also erase its bytes, its text and every quote of it, for good")
    .action((source: string, { collection, purge }: Options, command: Command) => {
      const context = contextOf(command);
      if (purge && collection)
        throw invalid("--purge removes a document from every collection. Leave out --collection.");
      if (purge)
        return withErasure(context, async (client) =>
          show(
            context,
            await orAsPath(source, (name) => client.purgeDocument({ source: name })),
            renderPurged,
          ),
        );
      return withClient(context, ["library"], async (client) => {
        const report = await orAsPath(source, (name) =>
          client.call(RemoveDocument, { source: name, collection }),
        );
        show(
          context,
          report,
          () =>
            `Removed ${report.source} from ${collection ? collectionTitleOf(collection) : "the library"}.`,
        );
      });
    });
}

async function reread(
  client: Client,
  which: Record<"source" | "collection", string | undefined>,
  signal: AbortSignal,
) {
  const listed = [];
  for await (const { source: name, origin } of client.listDocuments(which.collection))
    listed.push({ name, origin });
  const { source } = which;
  const progress = readingProgress(client, source ? [{ name: source, origin: source }] : listed);
  const reports: RereadFile[] = [];
  try {
    let cursor: string | undefined;
    do {
      const page = await awaitReading(client, RereadDocuments, { ...which, cursor }, signal);
      progress.show(reports.push(...page.files));
      cursor = page.next;
    } while (cursor !== undefined);
  } finally {
    progress.clear();
  }
  return reports;
}

/** Shells complete paths, and a file's origin is its full path. */
function orAsPath<T>(source: string, call: (source: string) => Promise<T>): Promise<T> {
  return call(source).catch((error: unknown) => {
    if (!(error instanceof CotejoError && error.code === "not_found")) throw error;
    return call(resolve(source)).catch(() => Promise.reject(error));
  });
}

/** Equal names from different folders take the longer names that the library gives them. */
async function toldApart(client: Client, files: readonly ListedFile[], reports: AddedFile[]) {
  if (new Set(files.map(({ name }) => name)).size === files.length) return reports;
  const sources = new Map<string | undefined, string>();
  for await (const { origin, source } of client.listDocuments()) sources.set(origin, source);
  return reports.map((report, index) => ({
    ...report,
    source: sources.get(files[index]?.origin) ?? report.source,
  }));
}
