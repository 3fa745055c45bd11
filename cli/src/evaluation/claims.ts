import { Option, type Command } from "commander";
import type { Client } from "#client";
import { Mode } from "#contracts";
import { parseCount, parseDollars } from "../arguments.ts";
import { announce } from "../checking/announce.ts";
import { checkRows, rolesFor, uploadAlone, type Verdict } from "../checking/batches.ts";
import type { Row } from "../checking/row.ts";
import { batchClient, show, withClient, type Context, type ContextOf } from "../command.ts";
import { listDocuments, readDocuments } from "../files/documents.ts";
import { note } from "../terminal.ts";
import { claimMeasures, type Scored } from "./claim-measures.ts";
import { readClaimSet, type LabelledClaim, type Sampling } from "./claim-sets.ts";
import { HALVES } from "./data-set.ts";
import { inOwnTenant, renderFigures } from "./running.ts";

const PROGRESS_EVERY = 40;
/** Nothing stops a sentence in which no claim was found. */
const LEFT_OUT: Omit<Scored, "label"> = { verdict: "supported", checks: [] };

interface Options extends Sampling {
  readonly fast?: boolean;
  readonly strict?: boolean;
  readonly mode: Mode;
  readonly budget?: number;
}

export function addClaims(parent: Command, contextOf: ContextOf): void {
  parent
    .command("claims")
    .description("score the critic by balanced accuracy, precision and recall")
    .argument(
      "<dir>",
      "a folder with claims.jsonl, answers.jsonl, or labels.jsonl and corpus.jsonl",
    )
    .addOption(new Option("--half <half>", "only one half, by a hash of the id").choices(HALVES))
    .option("--sample <count>", "only so many claims, always the same ones", parseCount)
    .option("--balanced", "make half of the sample supported claims")
    .option("--fast", "score the fast setting")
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

type Listed = Awaited<ReturnType<typeof listDocuments>>;

async function withUploads(
  client: Client,
  rows: readonly LabelledClaim[],
  files: ReadonlyMap<string, Listed>,
) {
  const cited = new Map<string | undefined, LabelledClaim["evidence"]>();
  for (const [path, listed] of files) {
    for await (const file of readDocuments(listed)) {
      cited.set(path, [{ source: file.origin, set: await uploadAlone(client, file) }]);
    }
  }
  return rows.map((row) => ({ ...row, evidence: cited.get(row.file) ?? row.evidence }));
}

async function evaluate(context: Context, folder: string, options: Options): Promise<void> {
  const { half, strict = false, fast = false, mode, budget: budgetUsd } = options;
  const labelled = await readClaimSet(folder, options);
  const paths = [...new Set(labelled.flatMap(({ file }) => file ?? []))];
  // Bad input is refused before any server starts.
  const files = new Map<string, Listed>();
  for (const path of paths) files.set(path, await listDocuments([path]));
  const roles = new Set([...rolesFor(labelled), ...(files.size > 0 ? (["library"] as const) : [])]);

  await withClient(context, [...roles], async (_, { bus }) => {
    const client = batchClient(context, bus);
    const rows = await withUploads(client, labelled, files);
    const asked = { mode, strict, fast, budgetUsd };
    const partsOf = (row: LabelledClaim): Row[] => row.parts?.() ?? [row];
    const claims = [...new Set(rows.flatMap(partsOf))];
    await announce(client, claims, [], asked);
    const given = new Map<Row, Verdict>();
    const reasons = new Set<string>();
    let usd = 0;
    const startedAt = performance.now();
    const verdicts = checkRows(client, claims, {
      ...asked,
      onResult: ({ cost }) => (usd += cost.usd),
    });
    for await (const { row, verdict } of verdicts) {
      given.set(row, verdict);
      if (["not_checked", "source_unavailable"].includes(verdict.verdict))
        reasons.add(verdict.reason);
      if (given.size % PROGRESS_EVERY === 0) note(`  ${given.size}/${claims.length}`);
    }
    const scored = rows.map((row): Scored => {
      const all = partsOf(row).flatMap((part) => given.get(part) ?? []);
      const deciding = all.find(({ verdict }) => verdict !== "supported") ?? all[0] ?? LEFT_OUT;
      return { ...deciding, label: row.label };
    });
    const seconds = (performance.now() - startedAt) / 1_000;
    for (const reason of reasons) note(`Not checked, and so counted as stopped: ${reason}`);
    const figures = {
      set: folder,
      half: half ?? "both",
      mode,
      strict,
      fast,
      claims: rows.length,
      ...claimMeasures(scored),
      usd: Number(usd.toFixed(6)),
      seconds: Number(seconds.toFixed(1)),
      claimsPerSecond: Number((claims.length / seconds).toFixed(1)),
    };
    show(context, figures, renderFigures);
  });
}
