import { z } from "zod";
import type { Bus } from "#bus";
import type { Client } from "#client";
import { honoursLimits, type CallContract } from "#contracts";
import type { Bearer, TokenRole } from "./access.ts";
import type { EventSource } from "./event-streams.ts";

export type Method = "GET" | "POST" | "PUT" | "DELETE";
export type Fields = Record<string, unknown>;

/** Long enough for a library replica to load a big tenant's names or index. */
export const LIBRARY_TIMEOUT_MS = 30_000;

export interface Visit {
  readonly bus: Bus;
  readonly client: Client;
  readonly bearer: Bearer;
  /** The body of a route that takes a file, and otherwise empty. */
  readonly file: Buffer;
  readonly lastEventId: string | undefined;
  /** Aborts when the caller leaves. */
  readonly signal: AbortSignal;
}

interface Description<Input extends z.ZodType> {
  /** The operation's id in OpenAPI. */
  readonly name: string;
  readonly summary: string;
  readonly input: Input;
  /** The field that the token's user fills. It is `user` wherever there is one. */
  readonly userField?: string;
  /** Present if the body is a file, and the input is in the query. */
  readonly maxFileBytes?: number;
  /** Whether it makes something under `input.id`, which `Idempotency-Key` can stand for. */
  readonly creates?: boolean;
  /** Whether it answers with a run's id, before the run has ended. */
  readonly startsRun?: boolean;
  /** Whether its input is handed on as it came, and not as it was parsed. */
  readonly namesUnknownFields?: boolean;
  /** Without this, a token with limits is refused. All it reads must come through `client`. */
  readonly honoursLimits?: boolean;
}

export interface Download {
  readonly name: string;
  readonly bytes: number;
  readonly chunks: AsyncIterable<Uint8Array>;
}

/** A route's work: one reply, a file, or a stream of events. */
export type Operation<Input extends z.ZodType = z.ZodType> = Description<Input> &
  (
    | { readonly reply: z.ZodType; answer(input: z.output<Input>, visit: Visit): unknown }
    | { download(input: z.output<Input>, visit: Visit): Promise<Download> }
    | {
        /** The data of each type of event. */
        readonly events: Record<string, z.ZodType>;
        /** What it throws gets a status. It gives nothing if the caller has had the last event. */
        stream(input: z.output<Input>, visit: Visit): Promise<EventSource | undefined>;
      }
  );

export type Route = Operation & {
  readonly method: Method;
  /** `{name}` is a field of the input. */
  readonly path: string;
  readonly role: TokenRole;
  /** The input's JSON Schema, which says how to read a query and is published in OpenAPI. */
  readonly schema: z.core.JSONSchema.JSONSchema;
};

export const operation = <Input extends z.ZodType>(definition: Operation<Input>): Operation =>
  definition;

/** The operation that hands its input to a call on the bus, and returns the reply. */
export function forward<C extends CallContract>(
  contract: C,
  {
    permit,
    ...overrides
  }: Partial<Description<C["body"]>> & {
    /** Throws to refuse what the role alone would allow. */
    permit?(this: void, input: z.output<C["body"]>, visit: Visit): void | Promise<void>;
  } = {},
): Operation {
  const { path, summary, body, reply } = contract;
  const timeoutMs = /^api\.documents\.|\.(decide|import)$/.test(path)
    ? LIBRARY_TIMEOUT_MS
    : undefined;
  return operation<C["body"]>({
    name: path
      .replace(/^\w+\./, "")
      .replace(/[.-](\w)/g, (_, first: string) => first.toUpperCase()),
    summary,
    input: body,
    reply,
    honoursLimits: honoursLimits(contract),
    async answer(input, visit) {
      await permit?.(input, visit);
      return visit.client.call<CallContract>(contract, input, timeoutMs);
    },
    ...overrides,
  });
}

export function route(role: TokenRole, method: Method, path: string, work: Operation): Route {
  const schema = z.toJSONSchema(work.input, { io: "input" });
  const personal = schema.properties?.user && { userField: "user" };
  return { ...personal, ...work, method, path: `/v1${path}`, role, schema };
}

export const takesJson = ({ method, maxFileBytes }: Route) =>
  (method === "POST" || method === "PUT") && maxFileBytes === undefined;
