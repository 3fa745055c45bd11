import { realpath } from "node:fs/promises";
import { Option, type Command } from "commander";
import type { Client } from "#client";
import { Mode } from "#contracts";
import { invalid, messageOf } from "#runtime";
import { docsOption, parseDollars, userOption } from "../arguments.ts";
import { announce } from "../checking/announce.ts";
import { batchesOf, rolesFor, uploadAlone } from "../checking/batches.ts";
import { reopened, withFoundSources } from "../checking/found-sources.ts";
import {
  claimsInput,
  isWordFile,
  reportInput,
  textsInput,
  wordReport,
  type Input,
} from "../checking/input.ts";
import type { Row } from "../checking/row.ts";
import { showVerdicts, UNCHECKED } from "../checking/verdicts.ts";
import { cancelRuns } from "../asking.ts";
import { batchClient, withClient, type Context, type ContextOf } from "../command.ts";
import { listDocuments, readDocuments, type ListedFile } from "../files/documents.ts";
import { note } from "../terminal.ts";
import { collectionOption } from "./docs.ts";

const EXIT_CODES = `
Exit codes:
  0  every claim passed
  1  a claim failed
  2  a claim is not_checked, or there was an error`;

interface Options {
  claims?: string;
  texts?: string;
  findSources?: boolean;
  docs?: string[];
  collection?: string;
  budget?: number;
  mode?: Mode;
  user?: string;
  strict?: boolean;
  fast?: boolean;
  failOnUncited?: boolean;
  verbose?: boolean;
}

export function addCheck(program: Command, contextOf: ContextOf): void {
  program
    .command("check")
    .description(
      "check each claim of a report, or of a file of texts or claims, against its sources",
    )
    .argument("[report]", "Markdown or Word, with its citations; - for standard input")
    .option("--claims <file>", "JSON or JSON Lines of {id, claim, evidence} or {id, claim, source}")
    .option("--texts <file>", "JSON Lines of {id, text, source, question?}, checked as whole texts")
    .addOption(docsOption("find sources in by name"))
    .addOption(collectionOption("a collection in which to find sources by name"))
    .option("--find-sources", "check what cites nothing against --docs or --collection")
    .option("--budget <usd>", "the most that the whole check may cost", parseDollars)
    .addOption(
      new Option("--mode <mode>", "default: agent if a judge is set up").choices(Mode.options),
    )
    .addOption(userOption("who asks, so that `erase --user NAME --with-runs` erases the check"))
    .option("--strict", "have the local model pass only what it is surest of")
    .option("--fast", "leave out the large local model: quicker, and wrong more often")
    .option("--fail-on-uncited", "make a report's uncited claims errors, not warnings")
    .option("--verbose", "also show the claims that pass")
    .addHelpText("after", EXIT_CODES)
    .action(async (report: string | undefined, options: Options, command: Command) => {
      let context: Context | undefined;
      try {
        context = contextOf(command);
        process.exitCode = await check(context, await inputOf(report, options), options, report);
      } catch (error) {
        if (context?.signal.aborted) throw error;
        note(`cotejo: ${messageOf(error)}`);
        process.exitCode = UNCHECKED;
      }
    });
}

/** A report in Word has its claims only once the library has read it. */
type Given = Input | ((client: Client, user?: string) => Promise<Input>);

function inputOf(report: string | undefined, options: Options): Promise<Given> {
  const { claims, texts, docs, collection, findSources } = options;
  const elsewhere = Boolean(docs ?? collection);
  if ([report, claims, texts].filter((one) => one !== undefined).length > 1)
    throw invalid("Give only one of a report, --texts and --claims.");
  if (findSources && !elsewhere) throw invalid("--find-sources needs --docs or --collection.");
  if (claims !== undefined) return claimsInput(claims);
  if (texts !== undefined) return textsInput(texts);
  if (report === undefined) throw invalid("Give a report, or a file with --texts or --claims.");
  return isWordFile(report) ? wordReport(report, elsewhere) : reportInput(report, elsewhere);
}

async function check(context: Context, given: Given, options: Options, report?: string) {
  // Bad input is refused before any server starts.
  const listed = options.docs && (await listDocuments(options.docs));
  // A report that lies among its sources would support itself.
  const itself = report && (await realpath(report).catch(() => undefined));
  const docs = listed?.filter(({ origin }) => origin !== itself);
  const isRead = typeof given !== "function";
  const roles = new Set(rolesFor(isRead ? given.rows : []));
  if (docs || options.collection || !isRead || given.files.length > 0) roles.add("library");

  return withClient(context, [...roles], async (client, { bus }) => {
    const input = isRead ? given : await given(client, options.user);
    const asked = {
      mode: options.mode ?? input.asked.mode,
      user: options.user,
      strict: options.strict ?? input.asked.strict,
      fast: options.fast ?? input.asked.fast,
      budgetUsd: options.budget ?? input.asked.budgetUsd,
    };
    // A claim for which a source is found costs as much as any other.
    const due = options.findSources ? input.rows.map(reopened) : input.rows;
    const mode = await announce(client, due, input.files, asked);
    const documentSets = (await scopeOf(client, docs, options)) ?? input.asked.documentSets;
    const cited = await withUploads(client, input, options.user);
    const rows = options.findSources
      ? await withFoundSources(client, cited, documentSets, report)
      : cited;
    const unfinished = new Set<string>();
    try {
      const request = { ...asked, mode, documentSets, unfinished };
      // A check that fits in one run is refused at once by a full queue.
      const checker = batchesOf(rows).length > 1 ? batchClient(context, bus) : client;
      const shown = { ...options, isReport: report !== undefined };
      return await showVerdicts(context, checker, { ...input, rows }, request, shown);
    } finally {
      await cancelRuns(bus, context.tenant, unfinished);
    }
  });
}

async function scopeOf(
  client: Client,
  docs: readonly ListedFile[] | undefined,
  { collection, user }: Options,
) {
  if (!docs && !collection) return undefined;
  const collected = collection ? await client.setsOfCollection(collection) : [];
  const added = await client.addDocuments(readDocuments(docs ?? []), { unlisted: true, user });
  return [...collected, ...added.sets];
}

async function withUploads(client: Client, { rows, files }: Input, user?: string): Promise<Row[]> {
  const sets = new Map<string | undefined, string | undefined>();
  for await (const file of readDocuments(files))
    sets.set(file.origin, await uploadAlone(client, file, user));
  return rows.map((row) => ({
    ...row,
    evidence: row.evidence.map((cited) => ({ ...cited, set: sets.get(cited.source) ?? cited.set })),
  }));
}
