import { Option, type Command } from "commander";
import { Mode } from "#contracts";
import { invalid } from "#runtime";
import { parseDollars } from "../arguments.ts";
import { announce } from "../checking/announce.ts";
import { checkRows, rolesFor } from "../checking/batches.ts";
import { batchClient, show, withClient, type Context, type ContextOf } from "../command.ts";
import { note } from "../terminal.ts";
import { claimMeasures, type Scored } from "./claim-measures.ts";
import { halfOf, HALVES, readClaims } from "./data-set.ts";
import { inOwnTenant, renderFigures } from "./running.ts";

const PROGRESS_EVERY = 40;

interface Options {
  readonly half?: (typeof HALVES)[number];
  readonly strict?: boolean;
  readonly mode: Mode;
  readonly budget?: number;
}

export function addClaims(parent: Command, contextOf: ContextOf): void {
  parent
    .command("claims")
    .description("score the critic by balanced accuracy, precision and recall")
    .argument("<dir>", "a folder with claims.jsonl, whose rows are {id, claim, source, label}")
    .addOption(new Option("--half <half>", "only one half, by a hash of the id").choices(HALVES))
    .option("--strict", "score the strict setting")
    .addOption(
      new Option("--mode <mode>", "agent also scores the judge, which costs money")
        .choices(Mode.options)
        .default("extractive"),
    )
    .option("--budget <usd>", "the most that the judge may cost", parseDollars)
    .action((folder: string, options: Options, command: Command) =>
      evaluate(inOwnTenant(contextOf(command), command), folder, options),
    );
}

async function evaluate(context: Context, folder: string, options: Options): Promise<void> {
  const { half, strict = false, mode, budget: budgetUsd } = options;
  const rows = (await readClaims(folder))
    .filter((row) => !half || halfOf(row) === half)
    .map(({ source: text, ...row }) => ({ ...row, evidence: [{ text }] }));
  if (rows.length === 0) throw invalid(`No claim of ${folder} is in the ${half} half.`);

  await withClient(context, rolesFor(rows), async (_, { bus }) => {
    const client = batchClient(context, bus);
    const asked = { mode, strict, budgetUsd };
    await announce(client, rows, [], asked);
    const scored: Scored[] = [];
    const reasons = new Set<string>();
    let usd = 0;
    const startedAt = performance.now();
    const verdicts = checkRows(client, rows, {
      ...asked,
      onResult: ({ cost }) => (usd += cost.usd),
    });
    for await (const { row, verdict } of verdicts) {
      scored.push({ ...verdict, label: row.label });
      if (verdict.verdict === "not_checked") reasons.add(verdict.reason);
      if (scored.length % PROGRESS_EVERY === 0) note(`  ${scored.length}/${rows.length}`);
    }
    const seconds = (performance.now() - startedAt) / 1_000;
    for (const reason of reasons) note(`Not checked, and so counted as stopped: ${reason}`);
    const figures = {
      set: folder,
      half: half ?? "both",
      mode,
      strict,
      claims: rows.length,
      ...claimMeasures(scored),
      usd: Number(usd.toFixed(6)),
      seconds: Number(seconds.toFixed(1)),
      claimsPerSecond: Number((rows.length / seconds).toFixed(1)),
    };
    show(context, figures, renderFigures);
  });
}
