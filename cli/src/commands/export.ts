import { extname } from "node:path";
import { Option, type Command } from "commander";
import type { Client } from "#client";
import type { Result } from "#contracts";
import type { Archive, Bundle, ExportFormat, Language } from "#exports";
import { CotejoError, invalid, plural } from "#runtime";
import { languageOf } from "#search";
import { parseId } from "../arguments.ts";
import { show, withClient, type ContextOf } from "../command.ts";
import { writeOutput } from "../files/output.ts";
import { fingerprintOf, signatureOf } from "../files/signing.ts";
import { markChanged, withLibrary } from "../outdated.ts";
import { resultsOf, resultsOfBatch } from "../stored-results.ts";
import { note, printJson } from "../terminal.ts";
import { traceOf } from "./review.ts";

type Format = ExportFormat | "docx" | "pdf";

const FORMAT_OF_EXTENSION: Record<string, Format> = {
  ".docx": "docx",
  ".pdf": "pdf",
  ".md": "markdown",
  ".html": "html",
  ".csv": "csv",
  ".xlsx": "xlsx",
  ".json": "bundle",
};

interface Options {
  batch?: string;
  format?: Format;
  sign?: boolean;
  output?: string;
  language?: Language;
  semicolons?: boolean;
}

export function addExport(program: Command, contextOf: ContextOf): void {
  program.commands
    .find((command) => command.name() === "runs")
    ?.command("export")
    .description(
      "write results as Word, PDF, Markdown, HTML, CSV, XLSX, or a bundle that `cotejo verify` rechecks",
    )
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
    .option("--sign", "sign a bundle with this installation's key")
    .action(async (given: string[], options: Options, command: Command) => {
      const context = contextOf(command);
      const { batch, output } = options;
      const ids = [...new Set(given.map(parseId))];
      if (ids.length > 0 === Boolean(batch)) throw invalid("Give either run ids or --batch.");
      const format = options.format ?? formatOfFile(output);
      if (options.sign && format !== "bundle") throw invalid("--sign is for --format bundle.");
      if (output === undefined && ["docx", "pdf", "xlsx"].includes(format))
        throw invalid(`A ${format} file needs --output.`);

      const roles =
        format === "bundle"
          ? (["gatekeeper", "library"] as const)
          : withLibrary(context, "gatekeeper");
      const { runs, made } = await withClient(context, roles, async (client, { bus }) => {
        const stored = await (batch ? resultsOfBatch(client, batch) : resultsOf(client, ids));
        const results = await markChanged(bus, context.tenant, stored);
        return {
          runs: results.length,
          made: await contentOf(client, results, { ...options, format }),
        };
      });
      const content = options.sign ? await signed(String(made), context.settings.home) : made;

      if (output !== undefined) {
        await writeOutput(output, content);
        show(
          context,
          { file: output, format, runs },
          () => `Wrote ${plural(runs, "run")} to ${output}.`,
        );
      } else if (!context.json) process.stdout.write(content);
      else printJson(format === "bundle" ? JSON.parse(String(content)) : { format, runs, content });
    });
}

export async function contentOf(
  client: Client,
  results: readonly Result[],
  { format, semicolons = false, ...options }: Options & { format: Format },
): Promise<string | Uint8Array> {
  const { BundleTooBig, exportResults, wordingOf } = await import("#exports");
  const language = options.language ?? languageOf(wordingOf(results));
  if (format === "docx" || format === "pdf")
    return (await import("#printing")).printed(results, format, language);
  return exportResults(results, { format, language, semicolons }, archiveOf(client)).catch(
    (error: unknown) => {
      throw error instanceof BundleTooBig ? invalid(error.message) : error;
    },
  );
}

async function signed(json: string, home: string): Promise<string> {
  const bundle = JSON.parse(json) as Bundle;
  const signature = await signatureOf(bundle.digest, home);
  note(
    `Signed with the key ${fingerprintOf(signature)}. A reader checks for it with verify --key.`,
  );
  return `${JSON.stringify({ ...bundle, signature }, null, 1)}\n`;
}

export function formatOfFile(path: string | undefined): Format {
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
