// The state machine. Every change to a run is a command, and is decided here, with no I/O.
import { Accepted, Conflict, type RunAddress } from "#contracts";
import { toUsd } from "#model";
import { CotejoError } from "#runtime";
import { kindOf, KINDS, type Run } from "../kinds/table.ts";
import { afterPurges } from "../research/purged.ts";
import { cancel, endIfOverdue, jobDied, offer, park, requeue, waited } from "../run/jobs.ts";
import { lease } from "../run/lease.ts";
import { reportCycle } from "../run/loop-guard.ts";
import { approve, endIfUnreviewed, pausedEvent, reject } from "../run/review.ts";
import {
  addressOf,
  appendTrail,
  end,
  isUnannounced,
  publish,
  type Context,
  type Effect,
  type Ending,
} from "../run/run.ts";
import { abandonHolds, reconcile, settle } from "../run/settle.ts";
import { announced, announcementOf, finishedEvent, messagesFor } from "./announce.ts";
import { resultOf } from "./result.ts";

export type Admission = "accepted" | "repeated" | "conflict";

/** The commands that every kind of run takes. Each kind adds its own, in ../kinds. */
const RULES = {
  admit,
  offer,
  park,
  waited,
  requeue,
  lease,
  settle,
  reportCycle,
  reconcile,
  approve,
  reject,
  cancel,
  jobDied,
  endIfOverdue,
  endIfUnreviewed,
  endWithParent,
  announced,
  /** For what a crash left unannounced. */
  announceAgain: (run: Run) => run,
  /** A read can see what a crash then undoes. Even an unchanged write proves that it is journaled. */
  confirm: (run: Run) => run,
  /** The run that was given the place may since have been deleted, and its id used again. */
  placeInFeed: (
    run: Run,
    { finishedAt, feedPlace }: { finishedAt: number | undefined; feedPlace: number },
  ): Run => (run.finishedAt === finishedAt && !run.feedPlace ? { ...run, feedPlace } : run),
  forgetTrail: (run: Run): Run => ({ ...run, trail: [] }),
  /** Takes erased words out of a run, which tells nobody. */
  rewrite: (run: Run, { change }: { change: (run: Run) => Run }) => change(run),
};

type Tables = typeof RULES | (typeof KINDS)[Run["kind"]]["rules"];
type EntriesOf<Table> = Table extends unknown
  ? {
      [Type in keyof Table]: Table[Type] extends (
        run: never,
        input: infer Input,
        context: Context,
      ) => infer Output
        ? [Output] extends [never]
          ? never
          : {
              command: { type: Type } & Input;
              reply: Output extends [unknown, infer R] ? R : never;
            }
        : never;
    }[keyof Table]
  : never;

/** A rule's name as `type`, beside that rule's input. */
export type Command = EntriesOf<Tables>["command"];
export type ReplyTo<C extends Command> = Extract<
  EntriesOf<Tables>,
  { command: { type: C["type"] } }
>["reply"];

/** A rule returns the next state, with a reply if its command has one. It throws to refuse. */
type Rule = (run: Run, command: Command, context: Context) => Run | [Run, unknown];

/** A command for another run, or for a later write of this one. */
export interface Send {
  readonly type: "send";
  readonly to: RunAddress;
  readonly command: Command;
}

export interface Decision<Reply = unknown> {
  readonly run: Run;
  /** None if the run's kind does not take the command. */
  readonly reply: Reply | undefined;
  /** To be done in order, and only once `run` is stored. */
  readonly effects: readonly (Effect | Send)[];
}

export function decide<C extends Command>(
  before: Run | undefined,
  command: C,
  now: number,
): Decision<ReplyTo<C>>;
export function decide(before: Run | undefined, command: Command, now: number): Decision {
  const context: Context = { now, effects: [] };
  const [changed, reply] = before ? apply(before, command, context) : create(command, context);
  const run = finishIfEnding(changed, before, context);
  const isNews = !before || announcementOf(run) !== announcementOf(before);
  const news = isNews || command.type === "announceAgain" ? announce(run) : [];
  return { run, reply, effects: [...context.effects, ...news] };
}

/** Decides commands in turn, as one change. The reply is the last one's. */
export function decideAll(before: Run | undefined, commands: readonly Command[], now: number) {
  const [first, ...rest] = commands;
  return rest.reduce<Decision>(
    (last, command) => {
      const next = decide(last.run, command, now);
      return { ...next, effects: [...last.effects, ...next.effects] };
    },
    decide(before, first ?? { type: "confirm" }, now),
  );
}

function apply(run: Run, command: Command, context: Context): [Run, unknown] {
  // The types pair each command with its rule, and each rule with its kind, but cannot say so here.
  const [own, shared] = [KINDS[run.kind].rules, RULES] as Partial<Record<string, Rule>>[];
  const outcome = (own?.[command.type] ?? shared?.[command.type])?.(run, command, context) ?? run;
  return Array.isArray(outcome) ? outcome : [outcome, undefined];
}

function create(command: Command, { effects }: Context): [Run, Admission] {
  if (command.type !== "admit") throw new CotejoError("not_found", "There is no such run.");
  effects.push(...acceptanceOf(command.run));
  return [command.run, "accepted"];
}

export const conflictOver = (id: string) => `Run ${id} already exists, with a different request.`;

const isSameRequest = (run: Run, asked: Run) =>
  run.kind === asked.kind && kindOf(run).identityOf(run) === kindOf(asked).identityOf(asked);

/** Another run may have the id that the child was to have, and must go on. */
function endWithParent(
  run: Run,
  { ending, child }: { ending: Ending; child: Run },
): [Run, Admission] {
  return isSameRequest(run, child) ? [end(run, ending), "repeated"] : [run, "conflict"];
}

/** A request for a run that exists. If it is the same one, its sender hears again where it stands. */
function admit(run: Run, { run: asked }: { run: Run }, { effects }: Context): [Run, Admission] {
  const { id } = run;
  if (!isSameRequest(run, asked)) {
    const identity = kindOf(asked).identityOf(asked);
    effects.push(publish(Conflict, addressOf(run), { id, reason: conflictOver(id) }, identity));
    return [run, "conflict"];
  }
  if (run.stage === "queued") effects.push({ type: "offerNext" });
  effects.push(...acceptanceOf(run));
  return [run, "repeated"];
}

/** A child has no sender to tell. */
function acceptanceOf(run: Run): Effect[] {
  if (run.parent) return [];
  if (run.result) return [finishedEvent(run, run.result)];
  const budgetUsd = toUsd(run.limits.amounts.microUsd ?? 0);
  const body = {
    id: run.id,
    question: kindOf(run).titleOf(run),
    budgetUsd,
    unknownFields: run.unknownFields,
  };
  const accepted = publish(Accepted, addressOf(run), body, "request");
  return run.review ? [accepted, pausedEvent(run)] : [accepted];
}

/**
 * Children that are running are stopped first, so that the result counts what they found and cost.
 * Calls still in flight have an unknown outcome, and are charged in full.
 */
function finishIfEnding(ended: Run, before: Run | undefined, context: Context): Run {
  const { ending } = ended;
  if (!ending) return ended;
  const kind = kindOf(ended);
  if (kind.hasRunningChildren?.(ended))
    return before?.ending ? ended : { ...ended, stage: "delegating" };
  const run = abandonHolds(ended, context);
  const result = resultOf(run, ending);
  const reason = "reason" in ending ? ending.reason : undefined;
  const finished = appendTrail(
    {
      ...kind.afterResult(run, result),
      stage: "finishing",
      result,
      finishedAt: context.now,
      ending: undefined,
      loopGuard: undefined,
      review: undefined,
      awaiting: undefined,
      approved: undefined,
    },
    { at: context.now, type: "finished", status: result.status, reason },
  );
  return afterPurges(finished);
}

/** All that a run's stage obliges it to tell, ending with the note that it has done so. */
function announce(run: Run): (Effect | Send)[] {
  const { tenant, stage, result } = run;
  const effects: (Effect | Send)[] = messagesFor(run);
  const send = (runId: string, command: Command) =>
    effects.push({ type: "send", to: { tenant, runId }, command });
  const parent = run.parent?.id ?? run.row?.batch;
  if (stage === "finishing" && parent && result)
    send(parent, { type: "childEnded", child: run, result });
  if (isUnannounced(stage)) {
    effects.push({ type: "flush" });
    send(run.id, { type: "announced", what: announcementOf(run) });
  }
  return effects;
}
