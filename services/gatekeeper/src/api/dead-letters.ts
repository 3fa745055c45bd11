import type { z } from "zod";
import {
  Closed,
  Conflict,
  Dead,
  DismissDeadLetter,
  ListDeadLetters,
  Passed,
  Refused,
  ReplayDeadLetter,
  subjectOf,
  type DeadLetter,
} from "#contracts";
import { clip, CotejoError, invalid, parseJson, type Stop } from "#runtime";
import { unlessGone, type Gatekeeper } from "../dispatch/runs.ts";
import { kindOf } from "../kinds/table.ts";
import { expiryOfLetter } from "../recovery/retention.ts";
import type { Letter } from "../store/port.ts";
import { REQUEST_QUEUES, submit, type Request } from "./intake.ts";

const PAGE = 10;
const SHOWN_CHARS = 500;

const bodyOf = ({ base64 }: DeadLetter) => Buffer.from(base64, "base64").toString();

const requestQueueOf = ({ subject, tenant }: Letter) =>
  REQUEST_QUEUES.find((queue) => subject === subjectOf(queue, tenant));

/** Stores dead letters, ends the runs that they belonged to, and replays or deletes them on request. */
export async function startDeadLetters(gatekeeper: Gatekeeper): Promise<Stop[]> {
  const { bus, store, runs, clock } = gatekeeper;
  const { letters } = store;

  /** Tells the sender of a request that could not be read, under its id if that much is legible. */
  async function refuse(letter: Letter) {
    const address = { tenant: letter.tenant, runId: letter.requestId ?? letter.runId };
    const body = { id: address.runId, reason: letter.reason };
    // `refused` is a run's last event, so it must not reach those who follow an accepted one.
    bus.emit((await runs.read(address)) ? Conflict : Refused, address, body);
  }

  /** Returns the run that carries on from the letter. Replaying twice does no more than once. */
  async function replay(letter: Letter): Promise<string> {
    const { tenant, runId, subject, id } = letter;
    const queue = requestQueueOf(letter);
    if (queue) {
      const request = parseJson<z.ZodType<Request>>(
        queue.body,
        bodyOf(letter),
        "request, which must be corrected and sent again",
      );
      return submit(gatekeeper, { tenant, runId: request.id ?? runId }, request);
    }
    const afterwards = [Passed, Closed].find(
      (queue) => subject === subjectOf(queue, tenant, runId),
    );
    if (afterwards) {
      await bus.enqueue(
        afterwards,
        letter,
        parseJson(afterwards.body, bodyOf(letter), "message"),
        `replay-${id}`,
      );
      return runId;
    }
    // The run has its one result, so the question needs a new run.
    const run = await runs.read(letter);
    if (!run) throw invalid(`Dead letter ${id} belongs to no run, so there is nothing to replay.`);
    const request = kindOf(run).requestOf(run);
    if (!request) throw invalid(`Check ${runId} has its verdicts, so there is nothing to replay.`);
    return submit(gatekeeper, { tenant, runId: `replay-${id}` }, request);
  }

  return [
    await bus.consume(Dead, async (dead, { tenant, runId, messageKey: id }) => {
      const letter = {
        ...dead,
        tenant,
        runId,
        id,
        at: clock.now(),
        expiresAt: expiryOfLetter(gatekeeper, tenant),
      };
      await letters.add(letter);
      if (requestQueueOf(letter)) return refuse(letter);
      await runs.send(letter, { type: "jobDied", reason: dead.reason }).catch(unlessGone);
    }),

    bus.serve(ListDeadLetters, async ({ skip }, tenant) => {
      const page = await letters.list(tenant, { skip, limit: PAGE });
      const summaries = page.map(
        ({ id, at, subject, reason, replayedAs, expiresAt, ...letter }) => ({
          id,
          at: new Date(at).toISOString(),
          subject,
          reason,
          replayedAs,
          expiresAt: expiresAt === undefined ? undefined : new Date(expiresAt).toISOString(),
          body: clip(bodyOf({ ...letter, subject, reason }), SHOWN_CHARS),
        }),
      );
      return { letters: summaries };
    }),

    bus.serve(DismissDeadLetter, async ({ id }, tenant) => ({
      dismissed: await letters.remove(tenant, id),
    })),

    bus.serve(ReplayDeadLetter, async ({ id }, tenant) => {
      const letter = await letters.get(tenant, id);
      if (!letter) throw new CotejoError("not_found", `Tenant ${tenant} has no dead letter ${id}.`);
      const runId = await replay(letter);
      await letters.markReplayed(tenant, id, runId);
      return { runId };
    }),
  ];
}
