import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { HeardEvent } from "#bus";
import type { Client } from "#client";
import {
  Accepted,
  Alert,
  Amended,
  AnswersChanged,
  Draft,
  Finished,
  GetRun,
  GetTrace,
  limitsOf,
  Name,
  Paused,
  Progress,
  Refused,
  RowEnded,
  RunSummary,
  TraceEntry,
  WITHHELD,
  withoutPrivateWords,
  type Result,
} from "#contracts";
import { aborted, isOutage, parseInput } from "#runtime";
import { mayActAs, type Bearer } from "./access.ts";
import { Refusal } from "./problems.ts";
import { operation } from "./route.ts";

/** The id of `finished`. Before it, an event's id is its position in the run's trail. */
const END = "end";
const Position = z
  .string()
  .regex(/^\d{1,9}$/, "must be the id of an event of this stream")
  .transform(Number)
  .optional();

const LIVE = { progress: Progress.body, draft: Draft.body, alert: Alert.body, paused: Paused.body };

/** A model's unchecked text can repeat the private memories of the run's user. */
const readsAllDrafts = ({ role }: Bearer) => mayActAs(role, "operator");

/** The bus announces an event whole, and names the user for whom some of its words are. */
function shownTo({ user }: Bearer, type: string, json: string): string {
  if (!json.includes('"privateTo"')) return json;
  const data = JSON.parse(json) as { privateTo?: string };
  if ((data.privateTo ?? user) === user) return json;
  return JSON.stringify(
    type === "paused" ? { ...data, reason: WITHHELD } : withoutPrivateWords(data as Result),
  );
}

export const followRun = operation({
  name: "runEvents",
  honoursLimits: true,
  summary: "A run's events, up to its result. Those with an id are replayed after Last-Event-ID.",
  input: z.object({ id: Name }),
  events: { accepted: RunSummary, trace: TraceEntry, ...LIVE, finished: Finished.body },
  async stream({ id }, { client, bearer, lastEventId }) {
    if (lastEventId === END) return undefined;
    const after = parseInput(Position, lastEventId, "Last-Event-ID");
    const { user = bearer.user } = await client.call(GetRun, { id });
    const withDrafts = user === bearer.user || readsAllDrafts(bearer);
    return async (send) => {
      for await (const event of client.events(id, after)) {
        if (event.type === "draft" && !withDrafts) continue;
        const position = "position" in event ? String(event.position) : undefined;
        const { type, data } = event;
        const json = shownTo(bearer, type, JSON.stringify(data));
        send({ type, json, id: type === "finished" ? END : position });
      }
    };
  },
});

const OF_TENANT = {
  ready: z.object({}),
  accepted: Accepted.body,
  ...LIVE,
  finished: Finished.body,
  amended: Amended.body,
  refused: Refused.body,
  row: RowEnded.body,
  changed: AnswersChanged.body,
};

const REMEMBERED_RUNS = 1_000;

/** Passes on the events of the runs that the gatekeeper shows to the client, in their order. */
function ofReadableRuns(client: Client, pass: (event: HeardEvent) => void) {
  const readable = new LRUCache<string, Promise<boolean>>({ max: REMEMBERED_RUNS });
  let passed = Promise.resolve();
  return (event: HeardEvent) => {
    const { id } = JSON.parse(event.json) as { id: string };
    // A refused request has no run, and an id is free again once its run is deleted.
    if (event.type === "refused") return;
    if (event.type === "accepted") readable.delete(id);
    const isReadable =
      readable.get(id) ??
      client.call(GetTrace, { id, skip: Number.MAX_SAFE_INTEGER }).then(
        () => true,
        (error: unknown) => {
          if (isOutage(error)) readable.delete(id);
          return false;
        },
      );
    readable.set(id, isReadable);
    passed = passed.then(async () => ((await isReadable) ? pass(event) : undefined));
  };
}

export const followTenant = operation({
  name: "events",
  honoursLimits: true,
  summary: "The events of all the tenant's runs, from `ready` on. Nothing is replayed.",
  input: z.object({
    drafts: z.boolean().default(false).describe("Also send models' unchecked text, to an operator"),
  }),
  events: OF_TENANT,
  async stream({ drafts }, { bus, client, bearer, signal }) {
    if (drafts && !readsAllDrafts(bearer)) {
      throw new Refusal("forbidden", "The drafts of every run need the role operator.");
    }
    return async (send) => {
      const show = ({ type, json }: HeardEvent) =>
        send({ type, json: shownTo(bearer, type, json) });
      const hear = limitsOf(bearer) ? ofReadableRuns(client, show) : show;
      const stop = bus.follow(bearer.tenant, (event) => {
        if (Object.hasOwn(OF_TENANT, event.type) && (drafts || event.type !== "draft")) hear(event);
      });
      try {
        await bus.flush();
        send({ type: "ready", json: "{}" });
        await aborted(signal);
      } finally {
        stop();
      }
    };
  },
});
