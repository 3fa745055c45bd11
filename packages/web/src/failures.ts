import type { WebFailure } from "#contracts";
import { systemClock, systemCodeOf } from "#runtime";

export type Advice = Partial<Omit<WebFailure, "outcome" | "reason">>;

/** A search or a fetch that failed for a cause outside Cotejo. Unless told, final and unbilled. */
export class WebError extends Error {
  override readonly name = "WebError";
  readonly failure: WebFailure;

  constructor(reason: string, advice: Advice = {}) {
    super(reason);
    const usual = { retry: false, billed: false, outage: false };
    this.failure = { outcome: "failed", reason, ...usual, ...advice };
  }
}

/** A longer wait outlasts any run, and the cap keeps the number fit for a timer. */
const MAX_WAIT_MS = 24 * 60 * 60 * 1_000;

/** Advice to try again, after the wait in a `Retry-After` header if there is one. */
export function retryAfter(header: string | null | undefined, now = systemClock.now()): Advice {
  const text = header?.trim() ?? "";
  const ms = Math.ceil(/^[\d.]+$/.test(text) ? Number(text) * 1_000 : Date.parse(text) - now);
  return { retry: true, ...(ms > 0 && { retryAfterMs: Math.min(ms, MAX_WAIT_MS) }) };
}

/** Whether an HTTP status says "not now", as opposed to "no". */
export const isPassing = (status: number) => status >= 500 || status === 408 || status === 429;

const PASSING_CODES = new Set([
  "EAI_AGAIN",
  "ECONNREFUSED",
  "ECONNRESET",
  "EHOSTUNREACH",
  "ENETUNREACH",
  "EPIPE",
  "ETIMEDOUT",
  "UND_ERR_CONNECT_TIMEOUT",
  "UND_ERR_RES_CONTENT_LENGTH_MISMATCH",
  "UND_ERR_SOCKET",
]);

/** Only the code of a network error is shown, since its message can quote the URL. */
export function networkFaultOf(error: unknown): { code: string; passing: boolean } {
  const code = systemCodeOf(error);
  if (typeof code === "string") return { code, passing: PASSING_CODES.has(code) };
  if (error instanceof Error && error.cause) return networkFaultOf(error.cause);
  return { code: "no valid HTTP reply", passing: false };
}
