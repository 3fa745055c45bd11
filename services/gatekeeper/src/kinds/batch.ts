// A batch: many questions under one id and one budget. It keeps a few rows running at a time, and
// holds only counts, so that a row's end is a small write however many there are.
import {
  Progress,
  RowEnded,
  type RunMode,
  type Result,
  type Row,
  type RowCounts,
  type Status,
  type Workbook,
} from "#contracts";
import { digest, invalid, plural } from "#runtime";
import { sum } from "../money/amounts.ts";
import type { RunLimits } from "../policy/policy.ts";
import type { Question } from "../research/question.ts";
import {
  addressOf,
  end,
  newRun,
  publish,
  type Admitted,
  type BaseRun,
  type Context,
  type Effect,
  type Ending,
} from "../run/run.ts";
import type { Answer, Kind } from "./kind.ts";
import { newResearch, type ResearchRun } from "./research.ts";

/** Some of a batch's rows, which are stored apart under their hash. */
export interface Part {
  readonly hash: string;
  readonly rows: number;
}

export interface BatchRun extends BaseRun, Pick<Question, "earlier" | "remembers"> {
  readonly kind: "batch";
  readonly title?: string | undefined;
  readonly workbook?: Workbook | undefined;
  readonly parts: readonly Part[];
  readonly rowLimits: RunLimits;
  readonly rowsAtOnce: number;
  /** The rows before this one have been started. */
  readonly next: number;
  /** The rows before this one are known to exist. */
  readonly confirmed: number;
  readonly running: readonly number[];
  readonly counts: RowCounts;
}

type Given = Omit<Admitted, "limits" | "total"> &
  Pick<
    BatchRun,
    "title" | "workbook" | "parts" | "rowLimits" | "rowsAtOnce" | "earlier" | "remembers"
  >;

export function newBatch(given: Given, totalMicroUsd: number | undefined, now: number): BatchRun {
  const { id, parts, rowLimits } = given;
  const total = parts.reduce((rows, part) => rows + part.rows, 0);
  const microUsd = Math.min(totalMicroUsd ?? Infinity, total * (rowLimits.amounts.microUsd ?? 0));
  const limits = { ...rowLimits, amounts: { microUsd } };
  return withMoreRows({
    ...newRun({ ...given, limits }, "en", now),
    kind: "batch",
    ...(totalMicroUsd !== undefined && {
      total: { ledger: `total-${digest([id, now])}`, microUsd: totalMicroUsd },
    }),
    next: 0,
    confirmed: 0,
    running: [],
    counts: { total, ended: 0, byStatus: {} },
  });
}

/** The ids sort in the order of the rows. */
export const rowIdOf = (batch: string, index: number) =>
  `${batch.length > 58 ? digest(batch) : batch}-${String(index + 1).padStart(5, "0")}`;

/** A row is accepted when it starts, so it goes behind every question that is already waiting. */
export function newRow(batch: BatchRun, index: number, row: Row, now: number): ResearchRun {
  const { tenant, id, request, rowLimits: limits, total, remembers, earlier, traceparent } = batch;
  const { document, ...asked } = row;
  return newResearch(
    {
      tenant,
      limits,
      total,
      remembers,
      earlier,
      traceparent,
      id: rowIdOf(id, index),
      row: { batch: id, index, ...(document && { document }) },
      request: { ...request, ...asked, batch: id },
    },
    now,
  );
}

/** Rows are started one announcement at a time, so that none is asked to start twice without need. */
function withMoreRows(run: BatchRun): BatchRun {
  const { next, running, counts, rowsAtOnce } = run;
  if (run.ending) return run;
  if (counts.ended === counts.total) return end(run, { cause: "done", answered: true });
  const length = Math.min(rowsAtOnce - running.length, counts.total - next);
  if (length <= 0 || run.stage === "delegating") return run;
  const added = Array.from({ length }, (_, n) => next + n);
  return {
    ...run,
    stage: "delegating",
    round: run.round + 1,
    next: next + length,
    running: [...running, ...added],
  };
}

const withStatus = ({ total, ended, byStatus }: RowCounts, status: Status, rows: number) => ({
  total,
  ended: ended + rows,
  byStatus: { ...byStatus, ...(rows > 0 && { [status]: (byStatus[status] ?? 0) + rows }) },
});

interface EndedRow extends Partial<Pick<BaseRun, "spent" | "models">> {
  readonly index: number;
  readonly status: Status;
  readonly mode?: RunMode | undefined;
}

/** Takes in a row's outcome, once. */
function rowEnded(run: BatchRun, row: EndedRow, { effects }: Context): BatchRun {
  const { index, status, spent = {}, models = [] } = row;
  if (!run.running.includes(index)) return run;
  const { id } = run;
  const counts = withStatus(run.counts, status, 1);
  const message = `${counts.ended} of ${plural(counts.total, "row")}`;
  const [to, key] = [addressOf(run), String(index)];
  effects.push(
    publish(RowEnded, to, { id, index, run: rowIdOf(id, index), status, counts }, key),
    publish(Progress, to, { id, step: "rows", message }, key),
  );
  return withMoreRows({
    ...run,
    counts,
    running: run.running.filter((one) => one !== index),
    spent: sum([run.spent, spent]),
    models: [...new Set([...run.models, ...models])],
    mode: run.mode ?? row.mode,
  });
}

const childEnded = (
  run: BatchRun,
  { child, result }: { child: BaseRun; result: Result },
  context: Context,
) => rowEnded(run, { ...child, index: child.row?.index ?? -1, status: result.status }, context);

function overrule({ id }: BatchRun): never {
  throw invalid(
    `Run ${id} is a batch. Overrule the finding in its row, such as ${rowIdOf(id, 0)}.`,
  );
}

/** A batch is complete when each row has had its say, even if that was "not stated". */
function statusOf({ total, byStatus }: RowCounts, { cause }: Ending): Status {
  if (cause === "cancelled") return "cancelled";
  if (byStatus.budget_exhausted) return "budget_exhausted";
  if (byStatus.failed === total) return "failed";
  return byStatus.failed || byStatus.cancelled ? "partial" : "complete";
}

function answerOf({ counts: ran }: BatchRun, ending: Ending): Answer {
  const rows = withStatus(ran, "cancelled", ran.total - ran.ended);
  return {
    status: statusOf(rows, ending),
    answer: `${rows.byStatus.complete ?? 0} of ${plural(rows.total, "row")} answered.`,
    rows,
    findings: [],
    rejected: [],
    gaps: "reason" in ending ? [{ reason: ending.reason }] : [],
    confidence: { level: "none", reason: "Each row has its own." },
    prompts: [],
  };
}

function announce({ result, ending, running, confirmed }: BatchRun): Effect[] {
  const rows = ending ? running : running.filter((index) => index >= confirmed);
  return result || rows.length === 0 ? [] : [{ type: "startRows", rows }];
}

const kind: Kind<BatchRun> = {
  worker: "researcher",
  listedAs: "research",
  titleOf: ({ title, counts }) => title ?? plural(counts.total, "question"),
  identityOf: ({ request: { limits, ...request }, parts, total }) =>
    digest([request, { ...limits, reviewSeconds: undefined }, parts, total?.microUsd]),
  requestOf: () => undefined,
  answerOf,
  afterResult: (run, { rows = run.counts }) => ({ ...run, counts: rows, earlier: undefined }),
  abridge: (result) => result,
  announce,
  afterAnnouncing: (run) => (run.result ? run : withMoreRows({ ...run, confirmed: run.next })),
  hasRunningChildren: ({ running }) => running.length > 0,
  detailsOf: ({ counts }) => ({ rows: counts }),
};

export const batch = { ...kind, rules: { childEnded, rowEnded, overrule } };
