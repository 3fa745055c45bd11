// `runs rerun`, `runs diff` and `watch`.
import type { Command } from "commander";
import {
  AddWatch,
  GetRun,
  ListWatches,
  RemoveWatch,
  SERVICES,
  type BriefAnswer,
  type DiffRow,
  type Watch,
} from "#contracts";
import { quoteToRead } from "#exports";
import { clip, CotejoError, invalid, newId, oneLine, plural } from "#runtime";
import { docsOption, parseDollars, parseId } from "../arguments.ts";
import { followBatch, printRow } from "../asking.ts";
import { commandLine, show, withClient, type ContextOf } from "../command.ts";
import { listDocuments } from "../files/documents.ts";
import { scopeOf } from "../files/upload.ts";
import { exitWith } from "../following.ts";
import { dollars, renderResult } from "../render.ts";
import { note } from "../terminal.ts";

const LIBRARY_MS = 60_000;
const SECONDS_IN: Record<string, number> = { m: 60, h: 3_600, d: 86_400, w: 604_800 };
const SHOWN_CHARS = 300;

function parsePeriod(text: string): number {
  const [, count, unit = ""] = /^([1-9]\d{0,5})([mhdw])$/.exec(text) ?? [];
  if (!count) throw invalid(`Invalid period: "${text}" is not such as 30m, 12h, 1d or 2w.`);
  return Number(count) * (SECONDS_IN[unit] ?? 0);
}

function renderSide(label: string, side: BriefAnswer | null): string[] {
  if (!side) return [];
  const { short, answer, evidence } = side;
  const value = short ? [short.value ?? "Not stated", short.condition].filter(Boolean) : [];
  const quotes = evidence.map((one) => `${one.source}: "${oneLine(quoteToRead(one))}"`);
  const lines = short ? [value.join(", "), ...quotes.slice(0, 1)] : [oneLine(answer)];
  return lines.map((line, n) => `  ${(n ? "" : label).padEnd(8)}${clip(line, SHOWN_CHARS)}`);
}

function renderChange({ ref, document, question, change, before, after }: DiffRow): string {
  const heading = [ref, document, oneLine(question)].filter(Boolean).join(": ");
  const sides = [...renderSide("before", before), ...renderSide("after", after)];
  return [`${change.padEnd(8)}${heading}`, ...sides].join("\n");
}

function renderWatch(watch: Watch): string {
  const { id, everySeconds, totalBudgetUsd, reruns, latest, running, lastChange, problem } = watch;
  const facts = [
    `${plural(reruns, "rerun")}, latest ${latest}`,
    running && `running ${running}`,
    everySeconds && `also every ${plural(everySeconds / 60, "minute")}`,
    totalBudgetUsd !== undefined && `${dollars(totalBudgetUsd)} a rerun`,
    lastChange &&
      `changed on ${lastChange.at.slice(0, 10)}: runs diff ${lastChange.since} ${lastChange.run}`,
    problem,
  ];
  return `${id}  ${facts.filter(Boolean).join("; ")}`;
}

interface RerunOptions {
  id?: string;
  docs?: string[];
  totalBudget?: number;
}

function addRerun(runs: Command, contextOf: ContextOf): void {
  runs
    .command("rerun")
    .description("ask a run or a batch again, of the current versions of its documents")
    .argument("<id>", "the earlier run or batch", parseId)
    .option("--id <id>", "the new run's id", parseId)
    .addOption(docsOption("read first, and answer from", "its own documents"))
    .option("--total-budget <usd>", "the most that it may cost (default: as before)", parseDollars)
    .action(async (of: string, options: RerunOptions, command: Command) => {
      const context = contextOf(command);
      const { id = newId(), totalBudget: totalBudgetUsd } = options;
      const files = options.docs && (await listDocuments(options.docs));
      await withClient(context, SERVICES, async (client, { bus }) => {
        const documentSets = files && (await scopeOf(client, files, undefined));
        await client.rerun({ of, id, documentSets, totalBudgetUsd });
        if ((await client.call(GetRun, { id })).rows) {
          const following = { id, named: options.id !== undefined };
          for await (const row of followBatch({ context, client, bus }, following))
            printRow(context, row);
        } else {
          const result = await client.result(id);
          show(context, result, renderResult);
          exitWith(result);
        }
        note(`To see what changed: ${commandLine(context, `runs diff ${of} ${id}`)}`);
      });
    });
}

function addDiff(runs: Command, contextOf: ContextOf): void {
  runs
    .command("diff")
    .description("show two runs or batches side by side")
    .argument("<old>", "the earlier one", parseId)
    .argument("<new>", "the later one", parseId)
    .action((since: string, id: string, _options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["gatekeeper"], async (client) => {
        const counts = { changed: 0, new: 0, gone: 0, same: 0 };
        for await (const row of client.diff(since, id)) {
          counts[row.change]++;
          // A person looks for the few rows that changed.
          if (context.json || row.change !== "same") show(context, row, renderChange);
        }
        const summary = Object.entries(counts).map(([change, count]) => `${count} ${change}`);
        note(`${summary.join(", ")}.`);
      });
    });
}

function addWatch(program: Command, contextOf: ContextOf): void {
  const watch = program.command("watch").description("rerun a batch when its documents change");

  watch
    .command("add")
    .description("watch a finished run or batch")
    .argument("<id>", "its id", parseId)
    .option("--every <period>", "also rerun on a schedule, such as 12h, 1d or 2w", parsePeriod)
    .option("--budget <usd>", "the most that each rerun may cost (default: its own)", parseDollars)
    .action((id: string, options: { every?: number; budget?: number }, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["gatekeeper", "library"], async (client) => {
        const settings = { id, everySeconds: options.every, totalBudgetUsd: options.budget };
        show(context, await client.call(AddWatch, settings, LIBRARY_MS), renderWatch);
        const subject = `cotejo.v1.${context.tenant}.event.${id}.changed`;
        note(
          `While the services run, as under \`cotejo up\`, changes are published on ${subject}.`,
        );
      });
    });

  watch
    .command("list")
    .description("list the watches")
    .action((_options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["gatekeeper"], async (client) => {
        const { watches } = await client.call(ListWatches, {});
        if (watches.length === 0) note("There are no watches.");
        for (const one of watches) show(context, one, renderWatch);
      });
    });

  watch
    .command("remove")
    .description("stop watching")
    .argument("<id>", "the watched run's id", parseId)
    .action((id: string, _options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["gatekeeper"], async (client) => {
        const { removed } = await client.call(RemoveWatch, { id });
        if (!removed) throw new CotejoError("not_found", `There is no watch on ${id}.`);
        show(context, { id, removed }, () => `${id} is no longer watched.`);
      });
    });
}

export function addReruns(program: Command, contextOf: ContextOf): void {
  const runs = program.commands.find((command) => command.name() === "runs") ?? program;
  addRerun(runs, contextOf);
  addDiff(runs, contextOf);
  addWatch(program, contextOf);
}
