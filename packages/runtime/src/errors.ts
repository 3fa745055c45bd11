import type { z } from "zod";
import type { ErrorCode, ErrorReply, Overload } from "#contracts";
// Not by the index, which would have every model's process build all the schemas as it starts.
import { LIMITS } from "#contracts/limits";
import { isNestedDeeper } from "./nesting.ts";
import { clip } from "./text.ts";

/** A failure whose message is written for the user. Any other error is a bug. */
export class CotejoError extends Error {
  override readonly name: string = "CotejoError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** There is no room for a request. Unlike after an outage, it is known not to be accepted. */
export class Overloaded extends CotejoError {
  override readonly name = "Overloaded";
  readonly limit: Overload["limit"];
  readonly retryAfterSeconds: number;

  constructor(message: string, { limit, retryAfterSeconds }: Overload) {
    super("unavailable", message);
    this.limit = limit;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

/** The fields that tell a client that an error is an overload. */
export const overloadOf = (error: unknown): Overload | undefined =>
  error instanceof Overloaded
    ? { limit: error.limit, retryAfterSeconds: error.retryAfterSeconds }
    : undefined;

/** There is no such run, because its request was invalid. */
export class WasRefused extends CotejoError {
  override readonly name = "WasRefused";
  readonly refused: string;

  constructor(message: string, refused: string) {
    super("not_found", message);
    this.refused = refused;
  }
}

/** The fields that an error has in a reply, beside its code and its message. */
export const detailsOf = (error: unknown) =>
  error instanceof WasRefused ? { refused: error.refused } : overloadOf(error);

/** The error that a failed call's reply stands for. */
export function errorIn({ error }: ErrorReply) {
  const { code, message, limit, retryAfterSeconds = 1, refused } = error;
  if (refused !== undefined) return new WasRefused(message, refused);
  return limit
    ? new Overloaded(message, { limit, retryAfterSeconds })
    : new CotejoError(code, message);
}

export const invalid = (message: string) => new CotejoError("invalid", message);

/** A server or a service cannot be reached just now. What was sent may or may not have arrived. */
export const outage = (message: string, cause?: unknown) =>
  new CotejoError("unavailable", message, { cause });

/** An overload is none, since sending again at once would only add to it. */
export const isOutage = (error: unknown) =>
  error instanceof CotejoError && error.code === "unavailable" && !(error instanceof Overloaded);

export const messageOf = (error: unknown) =>
  error instanceof Error ? error.message : String(error);

/** The `code` of a failed system call, such as `ENOENT`. */
export const systemCodeOf = (error: unknown) =>
  error instanceof Error && "code" in error ? error.code : undefined;

/** Long input can have a mistake in each of 500,000 items, which takes seconds to list. */
const LONG_CHARS = 20_000;
const FIRST_MISTAKE: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };
/** A problem can repeat the input's own keys, however many and however long. */
const PROBLEM_CHARS = 300;

/**
 * Parses input, or says in one line which field is wrong. `what` names the input, and `chars` is
 * the length of the text that it came from, if that may be long.
 */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  what: string,
  chars = 0,
): z.output<Schema> {
  const parsed = schema.safeParse(value, chars > LONG_CHARS ? FIRST_MISTAKE : undefined);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length ? `${path.join(".")}: ${message}` : message))
    .map((problem) => clip(problem, PROBLEM_CHARS));
  throw invalid(`Invalid ${what}: ${problems.join("; ")}.`);
}

export function parseJson<Schema extends z.ZodType>(
  schema: Schema,
  text: string,
  what: string,
): z.output<Schema> {
  if (isNestedDeeper(text, LIMITS.jsonDepth))
    throw invalid(`Invalid ${what}: it is nested more than ${LIMITS.jsonDepth} levels deep.`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    // V8's message can quote the input, which must stay out of logs.
    const position = /at position \d+/.exec(messageOf(error))?.[0];
    throw invalid(`Invalid ${what}: malformed JSON${position ? ` ${position}` : ""}.`);
  }
  return parseInput(schema, value, what, text.length);
}

const UNKNOWN_FIELDS = { most: 10, chars: 100 };

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** The fields of some JSON that parsing left out, such as `colection` and `rows[].qeustion`. */
export function unknownFieldsOf(json: string, parsed: unknown): string[] | undefined {
  const names = new Set<string>();
  function compare(given: unknown, kept: unknown, path: string) {
    if (!isObject(given) || !isObject(kept)) return;
    for (const key in given) {
      if (names.size === UNKNOWN_FIELDS.most) return;
      const name = Array.isArray(given) ? `${path}[]` : path ? `${path}.${key}` : key;
      if (Object.hasOwn(kept, key)) compare(given[key], kept[key], name);
      else names.add(clip(name.toWellFormed(), UNKNOWN_FIELDS.chars));
    }
  }
  compare(JSON.parse(json), parsed, "");
  return names.size > 0 ? [...names] : undefined;
}
