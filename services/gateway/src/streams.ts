import { z } from "zod";
import {
  Accepted,
  Alert,
  Amended,
  AnswersChanged,
  Draft,
  Finished,
  GetRun,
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
import { aborted, parseInput } from "#runtime";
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

export const followTenant = operation({
  name: "events",
  summary: "The events of all the tenant's runs, from `ready` on. Nothing is replayed.",
  input: z.object({
    drafts: z.boolean().default(false).describe("Also send models' unchecked text, to an operator"),
  }),
  events: OF_TENANT,
  async stream({ drafts }, { bus, bearer, signal }) {
    if (drafts && !readsAllDrafts(bearer)) {
      throw new Refusal("forbidden", "The drafts of every run need the role operator.");
    }
    return async (send) => {
      const stop = bus.follow(bearer.tenant, ({ type, json }) => {
        if (Object.hasOwn(OF_TENANT, type) && (drafts || type !== "draft"))
          send({ type, json: shownTo(bearer, type, json) });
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
