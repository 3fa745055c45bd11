import { resolve } from "node:path";
import { Option, type Command } from "commander";
import type { Client } from "#client";
import { Name, RemoveDocument, SnapshotId, type FileReport } from "#contracts";
import { CotejoError, invalid, parseInput } from "#runtime";
import { commandLine, show, withClient, type ContextOf } from "../command.ts";
import { listDocuments, type ListedFile } from "../files/documents.ts";
import { uploadDocuments } from "../files/upload.ts";
import { note } from "../terminal.ts";

interface Options {
  collection?: string;
  snapshot?: string;
}

export const collectionOption = (description: string) =>
  new Option("--collection <name>", description).argParser((name) =>
    parseInput(Name, name, "collection name"),
  );

function parseSnapshot(text: string): string {
  if (SnapshotId.safeParse(text).success) return text;
  throw invalid('A snapshot is "sha256:" and 64 hexadecimal digits, as a result gives it.');
}

function renderReport(report: FileReport & { collections?: string[] }): string {
  const { status, source, reason, collections = [] } = report;
  const tags = collections.length > 0 ? `  [${collections.join(", ")}]` : "";
  return `${status.padEnd(8)}${source}${tags}${reason ? `\n        ${reason}` : ""}`;
}

export function addDocs(program: Command, contextOf: ContextOf): void {
  const docs = program.command("docs").description("add, see and remove documents");

  docs
    .command("add")
    .description("read files and folders into the library; only what changed is read again")
    .argument("<path...>")
    .addOption(collectionOption("also put them in this collection"))
    .action(async (paths: string[], { collection }: Options, command: Command) => {
      const context = contextOf(command);
      const files = await listDocuments(paths);
      await withClient(context, ["library"], async (client) => {
        const { reports } = await uploadDocuments(client, files, collection);
        for (const report of await toldApart(client, files, reports)) {
          show(context, report, renderReport);
        }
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
    .action((source: string, { collection }: Options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["library"], async (client) => {
        const report = await orAsPath(source, (name) =>
          client.call(RemoveDocument, { source: name, collection }),
        );
        show(
          context,
          report,
          () => `Removed ${report.source} from ${collection ?? "the library"}.`,
        );
      });
    });
}

/** Shells complete paths, and a file's origin is its full path. */
function orAsPath<T>(source: string, call: (source: string) => Promise<T>): Promise<T> {
  return call(source).catch((error: unknown) => {
    if (!(error instanceof CotejoError && error.code === "not_found")) throw error;
    return call(resolve(source)).catch(() => Promise.reject(error));
  });
}

/** Equal names from different folders take the longer names that the library gives them. */
async function toldApart(client: Client, files: readonly ListedFile[], reports: FileReport[]) {
  if (new Set(files.map(({ name }) => name)).size === files.length) return reports;
  const sources = new Map<string | undefined, string>();
  for await (const { origin, source } of client.listDocuments()) sources.set(origin, source);
  return reports.map((report, index) => ({
    ...report,
    source: sources.get(files[index]?.origin) ?? report.source,
  }));
}
