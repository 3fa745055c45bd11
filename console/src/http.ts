import { createParser } from "eventsource-parser";
import { session, signOut } from "./session.ts";
import { explained } from "./words/errors.ts";
import { t } from "./words/index.ts";

/** Every request can be sent twice, so a restart of a service is waited out. */
const OUTAGE_RETRIES = 2;

export type Query = Record<string, string | number | boolean | undefined>;

interface Request {
  readonly query?: Query;
  readonly body?: object;
  readonly signal?: AbortSignal;
}

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const isNotFound = (error: unknown) => error instanceof ApiError && error.status === 404;

/** For a call that takes only an id: one that is refused is no run's id either. */
export const isNoSuchRun = (error: unknown) =>
  error instanceof ApiError && [400, 404].includes(error.status);

/** No answer at all, or a proxy's or the gateway's word that a server is away. */
export const isOutage = (error: unknown) =>
  error instanceof ApiError && [0, 502, 503, 504].includes(error.status);

export const messageOf = (error: unknown) =>
  explained(error instanceof Error ? error.message : String(error), t);

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export function queryString(query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : "";
}

async function send(method: string, path: string, { query, body, signal }: Request) {
  const { token } = session.value;
  // The console may be served below a prefix, and fetch refuses an address with credentials.
  const url = new URL(`v1/${path}${queryString(query)}`, location.origin + location.pathname);
  const isFile = body instanceof Blob;
  const options = {
    method,
    signal: signal ?? null,
    headers: {
      authorization: `Bearer ${token}`,
      ...(body && { "content-type": isFile ? "application/octet-stream" : "application/json" }),
    },
    body: isFile ? body : body ? JSON.stringify(body) : null,
  };
  for (let outages = 0; ;) {
    const response = await fetch(url, options).catch(() => {
      throw new ApiError(0, t.errors.unreachable);
    });
    if (response.ok) return response;
    const { status, headers } = response;
    const problem: { detail?: string; limit?: string } = await response.json().catch(() => ({}));
    // A rate refills by itself, but a queue may stay full, and the person must hear of it.
    const isThrottled = status === 429 && problem.limit !== "queue";
    if (isThrottled || (status === 503 && outages++ < OUTAGE_RETRIES)) {
      await sleep(1_000 * (Number(headers.get("retry-after")) || 1));
      continue;
    }
    if (status === 401 && token === session.value.token) signOut(true);
    throw new ApiError(status, problem.detail ?? t.errors.status(status));
  }
}

export async function call<Reply>(method: string, path: string, request: Request = {}) {
  return (await (await send(method, path, request)).json()) as Reply;
}

export const fetchFile = async (path: string, query: Query) =>
  (await send("GET", path, { query })).blob();

/** Reads server-sent events until the stream ends. `EventSource` cannot send a token. */
export async function readEvents(
  path: string,
  signal: AbortSignal,
  onEvent: (type: string, data: unknown, id: string | undefined) => void,
): Promise<void> {
  const { body } = await send("GET", path, { signal });
  const parser = createParser({
    onEvent: ({ event = "message", data, id }) => onEvent(event, JSON.parse(data || "{}"), id),
  });
  await body
    ?.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => parser.feed(text) }));
}
