import { writeFile } from "node:fs/promises";
import { extname } from "node:path";
import { Option, type Command } from "commander";
import type { Client } from "#client";
import type { Archive, ExportFormat, Language } from "#exports";
import { CotejoError, invalid, plural } from "#runtime";
import { languageOf } from "#search";
import { parseId } from "../arguments.ts";
import { show, withClient, type ContextOf } from "../command.ts";
import { causeOf } from "../files/documents.ts";
import { resultsOf, resultsOfBatch } from "../stored-results.ts";
import { printJson } from "../terminal.ts";
import { traceOf } from "./review.ts";

const FORMAT_OF_EXTENSION: Record<string, ExportFormat> = {
  ".md": "markdown",
  ".html": "html",
  ".csv": "csv",
  ".json": "bundle",
};

interface Options {
  batch?: string;
  format?: ExportFormat;
  output?: string;
  language?: Language;
  semicolons?: boolean;
}

export function addExport(program: Command, contextOf: ContextOf): void {
  program.commands
    .find((command) => command.name() === "runs")
    ?.command("export")
    .description("write results as Markdown, HTML, CSV, or a bundle that `cotejo verify` rechecks")
    .argument("[id...]", "the runs' ids")
    .option("--batch <id>", "every run of a checklist", parseId)
    .option("-o, --output <file>", "where to write (default: standard output)")
    .addOption(
      new Option("--format <format>", "default: by the file's extension, or markdown").choices(
        Object.values(FORMAT_OF_EXTENSION),
      ),
    )
    .addOption(
      new Option("--language <code>", "of the headings (default: the questions')").choices([
        "en",
        "es",
      ]),
    )
    .option("--semicolons", "CSV for a spreadsheet whose numbers have a decimal comma")
    .action(async (given: string[], options: Options, command: Command) => {
      const context = contextOf(command);
      const { batch, output, semicolons = false } = options;
      const ids = [...new Set(given.map(parseId))];
      if (ids.length > 0 === Boolean(batch)) throw invalid("Give either run ids or --batch.");
      const format = options.format ?? formatOfFile(output);
      const { BundleTooBig, exportResults } = await import("#exports");

      const roles = ["gatekeeper", ...(format === "bundle" ? ["library" as const] : [])] as const;
      const { runs, content } = await withClient(context, roles, async (client) => {
        const results = await (batch ? resultsOfBatch(client, batch) : resultsOf(client, ids));
        const language = options.language ?? languageOf(results.map((r) => r.question).join(" "));
        const settings = { format, language, semicolons };
        const content = await exportResults(results, settings, archiveOf(client)).catch(
          (error: unknown) => {
            throw error instanceof BundleTooBig ? invalid(error.message) : error;
          },
        );
        return { runs: results.length, content };
      });

      if (output !== undefined) {
        await writeFile(output, content).catch((error: unknown) => {
          throw invalid(`Cannot write ${output}: ${causeOf(error)}.`);
        });
        show(
          context,
          { file: output, format, runs },
          () => `Wrote ${plural(runs, "run")} to ${output}.`,
        );
      } else if (!context.json) process.stdout.write(content);
      else printJson(format === "bundle" ? JSON.parse(content) : { format, runs, content });
    });
}

function formatOfFile(path: string | undefined): ExportFormat {
  if (path === undefined) return "markdown";
  const format = FORMAT_OF_EXTENSION[extname(path).toLowerCase()];
  if (format) return format;
  const known = Object.keys(FORMAT_OF_EXTENSION).join(", ");
  throw invalid(`${path} ends in none of ${known}. Rename it, or give --format.`);
}

const archiveOf = (client: Client): Archive => ({
  async traceOf(id) {
    const trace = [];
    for await (const entry of traceOf(client, id)) trace.push(entry);
    return trace;
  },
  textOf: (snapshot) =>
    client.showDocument({ snapshot }).then(
      ({ text }) => text,
      (error: unknown) => {
        if (error instanceof CotejoError && error.code === "not_found") return undefined;
        throw error;
      },
    ),
});
