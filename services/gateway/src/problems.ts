import { STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { z } from "zod";
import { Overload, partsOfReason, ReasonCodes, RefusedEarlier } from "#contracts";
import { CotejoError, detailsOf, invalid, messageOf, overloadOf } from "#runtime";

const STATUS_OF = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
} as const;
type Code = keyof typeof STATUS_OF;

export const PROBLEM_TYPE = "application/problem+json";

/** RFC 9457. */
export const Problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  code: z.enum(Object.keys(STATUS_OF)),
  reasonCodes: ReasonCodes.describe("The detail, sentence by sentence"),
  ...Overload.partial().shape,
  ...RefusedEarlier.partial().shape,
});

/** A request that the gateway itself turns down. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly code: Code;
  readonly headers: Record<string, string>;

  constructor(code: Code, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.code = code;
    this.headers = headers;
  }
}

export const isExpected = (error: unknown) =>
  error instanceof Refusal || (error instanceof CotejoError && error.code !== "internal");

/** What went wrong inside is for the log, and not for the caller. */
export function problemOf(error: unknown): z.infer<typeof Problem> {
  const { code: cause, message } =
    (error instanceof Refusal || error instanceof CotejoError) && isExpected(error)
      ? error
      : ({ code: "internal", message: "Cotejo has a bug. Its log has the cause." } as const);
  const overload = overloadOf(error);
  // A 503 would leave the caller in doubt of whether the request was accepted.
  const code = overload ? "rate_limited" : cause;
  const status = STATUS_OF[code];
  const title = STATUS_CODES[status] ?? "";
  const reasonCodes = partsOfReason(message);
  return {
    type: "about:blank",
    title,
    status,
    detail: message,
    code,
    reasonCodes,
    ...detailsOf(error),
  };
}

export function problemResponse(error: unknown): Response {
  const problem = problemOf(error);
  const headers = {
    "content-type": PROBLEM_TYPE,
    ...(problem.code === "unavailable" && { "retry-after": "1" }),
    ...(problem.retryAfterSeconds && { "retry-after": String(problem.retryAfterSeconds) }),
    ...(error instanceof Refusal && error.headers),
  };
  return new Response(JSON.stringify(problem), { status: problem.status, headers });
}

export const malformed = (cause: unknown) => invalid(`Invalid HTTP request: ${messageOf(cause)}.`);

/** Answers what Node could not read as a request, and so has no response to write to. */
export function refuseConnection(cause: Error, socket: Duplex): void {
  const problem = problemOf(malformed(cause));
  const head = `HTTP/1.1 ${problem.status} ${problem.title}\r\ncontent-type: ${PROBLEM_TYPE}`;
  socket.end(`${head}\r\nconnection: close\r\n\r\n${JSON.stringify(problem)}`, () =>
    socket.destroy(),
  );
}
