import { LIMITS, type FailureReport } from "#contracts";
import { clip, messageOf, systemClock, systemCodeOf } from "#runtime";

const NEVER_SENT = new Set<unknown>(["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN"]);
/** After these, the work may have been done although the caller got an error. */
const GATEWAY_STATUSES = new Set([408, 499, 502, 504]);

/** A call that failed: whose fault it was, whether to try again, and whether it may be billed. */
export class Failure extends Error {
  override readonly name = "Failure";
  readonly report: FailureReport;
  readonly billed: boolean;

  constructor({ billed, ...report }: FailureReport & { billed: boolean }) {
    super(clip(report.reason, LIMITS.reasonChars));
    this.report = { ...report, reason: this.message };
    this.billed = billed;
  }
}

/** The model asked for something that cannot be done. Only a different request can succeed. */
export const agentFailure = (reason: string) =>
  new Failure({ kind: "agent", reason, retry: false, billed: false });

/** A reply that was paid for, and cannot be read. */
export const parseFailure = (reason: string) =>
  new Failure({ kind: "parse", reason, retry: true, billed: true });

/** No HTTP reply arrived whole. */
export function connectionFailure(error: unknown): Failure {
  const sent = !neverSent(error);
  return new Failure({
    kind: "provider",
    reason: sent
      ? `The provider gave no whole reply: ${messageOf(error)}`
      : "The provider cannot be reached.",
    retry: true,
    billed: sent,
    outage: sent ? "erring" : "unreachable",
  });
}

export function statusFailure(status: number, headers: Headers, said: string): Failure {
  const passing = status >= 500 || [408, 409, 429].includes(status);
  const retry = passing && headers.get("x-should-retry") !== "false";
  const retryAfterMs = retry ? retryAfterOf(headers) : undefined;
  return new Failure({
    kind: "provider",
    reason: `The provider answered ${status}: ${said}`,
    retry,
    retryAfterMs,
    billed: GATEWAY_STATUSES.has(status),
    // A rate limit that says when it ends needs a wait, and no breaker.
    outage: retry && !(status === 429 && retryAfterMs) ? "erring" : undefined,
  });
}

const neverSent = (error: unknown): boolean =>
  error instanceof Error && (NEVER_SENT.has(systemCodeOf(error)) || neverSent(error.cause));

/** Every tenant waits this out, so a mistaken header must not stop them for days. */
const MAX_RETRY_AFTER_MS = 60 * 60 * 1_000;

function retryAfterOf(headers: Headers): number | undefined {
  const value = headers.get("retry-after") ?? "";
  const ms = /^[\d.]+$/.test(value) ? Number(value) * 1_000 : Date.parse(value) - systemClock.now();
  return ms > 0 ? Math.ceil(Math.min(ms, MAX_RETRY_AFTER_MS)) : undefined;
}
