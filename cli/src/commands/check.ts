import { Option, type Command } from "commander";
import type { Client } from "#client";
import { Mode, type Verdict } from "#contracts";
import { invalid, messageOf, oneLine } from "#runtime";
import { docsOption, parseDollars, userOption } from "../arguments.ts";
import { announce } from "../checking/announce.ts";
import {
  batchesOf,
  checkRows,
  rolesFor,
  uploadAlone,
  type CheckOptions,
} from "../checking/batches.ts";
import { claimsInput, reportInput, type Input } from "../checking/input.ts";
import { renderTally, renderVerdict } from "../checking/render.ts";
import type { Row } from "../checking/row.ts";
import { cancelRuns } from "../asking.ts";
import { batchClient, EXIT, withClient, type Context, type ContextOf } from "../command.ts";
import { listDocuments, readDocuments, type ListedFile } from "../files/documents.ts";
import { dollars } from "../render.ts";
import { note, print, printJson } from "../terminal.ts";
import { collectionOption } from "./docs.ts";

/** A gate must tell a claim that failed from one that could not be checked, whatever the cause. */
const UNCHECKED = 2;
const PROGRESS_MS = 2_000;

const EXIT_CODES = `
Exit codes:
  0  every claim passed
  1  a claim failed
  2  a claim is not_checked, or there was an error`;

interface Options {
  claims?: string;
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
    .description("check each claim of a Markdown report, or of a JSON file, against its sources")
    .argument("[report]", "Markdown with [1] references, footnotes or links; - for standard input")
    .option("--claims <file>", "JSON or JSON Lines of {id, claim, evidence} or {id, claim, source}")
    .addOption(docsOption("find sources in by name"))
    .addOption(collectionOption("a collection in which to find sources by name"))
    .option("--budget <usd>", "the most that the whole check may cost", parseDollars)
    .addOption(
      new Option("--mode <mode>", "default: agent if a judge is set up").choices(Mode.options),
    )
    .addOption(userOption("who asks, so that their checks can be erased"))
    .option("--strict", "have the local model pass only what it is surest of")
    .option("--fast", "leave out the large local model: quicker, and wrong more often")
    .option("--fail-on-uncited", "make a report's uncited claims errors, not warnings")
    .option("--verbose", "also show the claims that pass")
    .addHelpText("after", EXIT_CODES)
    .action(async (report: string | undefined, options: Options, command: Command) => {
      let context: Context | undefined;
      try {
        context = contextOf(command);
        process.exitCode = await check(context, await inputOf(report, options), options);
      } catch (error) {
        if (context?.signal.aborted) throw error;
        note(`cotejo: ${messageOf(error)}`);
        process.exitCode = UNCHECKED;
      }
    });
}

function inputOf(report: string | undefined, { claims, docs, collection }: Options) {
  if (report !== undefined && claims !== undefined)
    throw invalid("Give a report or --claims, not both.");
  if (claims !== undefined) return claimsInput(claims);
  if (report === undefined) throw invalid("Give a Markdown report, or a file with --claims.");
  return reportInput(report, Boolean(docs ?? collection));
}

async function check(context: Context, input: Input, options: Options): Promise<number> {
  // Bad input is refused before any server starts.
  const docs = options.docs && (await listDocuments(options.docs));
  const roles = new Set(rolesFor(input.rows));
  if (docs || options.collection || input.files.length > 0) roles.add("library");
  const asked = {
    mode: options.mode ?? input.asked.mode,
    user: options.user,
    strict: options.strict ?? input.asked.strict,
    fast: options.fast ?? input.asked.fast,
    budgetUsd: options.budget ?? input.asked.budgetUsd,
  };

  return withClient(context, [...roles], async (client, { bus }) => {
    const mode = await announce(client, input.rows, input.files, asked);
    const documentSets =
      (await scopeOf(client, docs, options.collection)) ?? input.asked.documentSets;
    const rows = await withUploads(client, input);
    const unfinished = new Set<string>();
    try {
      const request = { ...asked, mode, documentSets, unfinished };
      // A check that fits in one run is refused at once by a full queue.
      const checker = batchesOf(rows).length > 1 ? batchClient(context, bus) : client;
      return await showVerdicts(context, checker, { ...input, rows }, request, options);
    } finally {
      await cancelRuns(bus, context.tenant, unfinished);
    }
  });
}

async function scopeOf(client: Client, docs?: readonly ListedFile[], collection?: string) {
  if (!docs && !collection) return undefined;
  const collected = collection ? await client.setsOfCollection(collection) : [];
  const added = await client.addDocuments(readDocuments(docs ?? []), { unlisted: true });
  return [...collected, ...added.sets];
}

async function withUploads(client: Client, { rows, files }: Input): Promise<Row[]> {
  const sets = new Map<string | undefined, string | undefined>();
  for await (const file of readDocuments(files))
    sets.set(file.origin, await uploadAlone(client, file));
  return rows.map((row) => ({
    ...row,
    evidence: row.evidence.map((cited) => ({ ...cited, set: sets.get(cited.source) ?? cited.set })),
  }));
}

/** Prints each verdict as it comes, and returns the exit code. */
async function showVerdicts(
  { json }: Context,
  client: Client,
  { path, rows }: Input,
  request: CheckOptions,
  options: Options,
): Promise<number> {
  const isReport = options.claims === undefined;
  // A report that cites nothing must not pass for one that was checked.
  const cites = rows.some(({ settled }) => settled?.verdict !== "uncited");
  const lenient = isReport && cites && !options.failOnUncited;
  const tally = new Map<Verdict, number>();
  let [done, failed, spentUsd, shownAt] = [0, false, 0, Date.now()];
  const onResult: CheckOptions["onResult"] = ({ cost }) => void (spentUsd += cost.usd);

  for await (const { row, verdict: one } of checkRows(client, rows, { ...request, onResult })) {
    const { verdict } = one;
    const level =
      verdict === "supported" ? "ok" : verdict === "uncited" && lenient ? "warning" : "error";
    failed ||= level === "error";
    tally.set(verdict, (tally.get(verdict) ?? 0) + 1);
    const where =
      [path, row.line].filter(Boolean).join(":") + (isReport ? "" : `: ${oneLine(String(row.id))}`);
    if (json) printJson({ id: row.id, line: row.line, ...one });
    else if (level !== "ok" || options.verbose) print(renderVerdict(where, level, one));
    if (json && row.settled?.verdict === "not_checked") note(`cotejo: ${one.reason}`);
    if (++done < rows.length && Date.now() - shownAt > PROGRESS_MS) {
      shownAt = Date.now();
      note(`  ${done}/${rows.length} checked`);
    }
  }
  const cost = request.mode === "agent" ? ` It cost ${dollars(spentUsd)}.` : "";
  (json ? note : print)(renderTally(tally) + cost);
  return tally.has("not_checked") ? UNCHECKED : failed ? EXIT.failed : EXIT.ok;
}
