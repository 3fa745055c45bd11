import { AsyncLocalStorage } from "node:async_hooks";
import type { Logger } from "pino";
import { CotejoError, type Stop } from "#runtime";
import type { Attributes, OpenSpan, Recorder, SpanOptions } from "./recorder.ts";

/** W3C Trace Context, version 00. An id of all zeros is invalid. */
const TRACEPARENT = /^00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;

/** Node tracks promises only from the first `run`, so a process that sees no trace pays nothing. */
const active = new AsyncLocalStorage<Pick<OpenSpan, "traceparent"> & Partial<OpenSpan>>();
let recorder: Recorder | undefined;

const valid = (traceparent: string | undefined) =>
  traceparent && TRACEPARENT.test(traceparent) ? traceparent : undefined;

/** The `traceparent` to send or store, so that later work joins the trace in hand. */
export const currentTrace = (): string | undefined => active.getStore()?.traceparent;

/** Runs `work` in the given trace, or in none. It records nothing. */
export function withTrace<T>(header: string | undefined, work: () => T): T {
  const traceparent = valid(header);
  if (traceparent) return active.run({ traceparent }, work);
  // `exit` would switch promise tracking off and on again for the whole process.
  return currentTrace() ? active.run({ traceparent: undefined }, work) : work();
}

/**
 * Records `work` as a span under `parent`, or as a new trace. With tracing off, it only passes
 * `parent` on. Names and attributes must hold no user's text.
 */
export function traced<T>(options: SpanOptions, work: () => Promise<T>): Promise<T> {
  if (!recorder) return withTrace(options.parent, work);
  const span = recorder.start({ ...options, parent: valid(options.parent) });
  return active.run(span, async () => {
    try {
      return await work();
    } catch (error) {
      // Not the message, which can quote a request.
      const name = error instanceof Error ? error.name : "Error";
      span.fail(error instanceof CotejoError ? error.code : name);
      throw error;
    } finally {
      span.end();
    }
  });
}

/** Adds to the span in hand what was not known when it started. */
export function annotate(attributes: Attributes): void {
  active.getStore()?.annotate?.(attributes);
}

/** For a failure that is answered, and not thrown. */
export function markFailed(type: string): void {
  active.getStore()?.fail?.(type);
}

/** Exports spans if the standard `OTEL_*` settings ask for it. Otherwise it loads nothing. */
export async function startTracing(log: Logger): Promise<Stop> {
  const setting = (name: string) => process.env[`OTEL_${name}`]?.trim().toLowerCase() || undefined;
  const endpoint = setting("EXPORTER_OTLP_TRACES_ENDPOINT") ?? setting("EXPORTER_OTLP_ENDPOINT");
  const exporter = setting("TRACES_EXPORTER") ?? (endpoint ? "otlp" : "none");
  const protocol =
    setting("EXPORTER_OTLP_TRACES_PROTOCOL") ??
    setting("EXPORTER_OTLP_PROTOCOL") ??
    "http/protobuf";
  if (exporter === "none" || setting("SDK_DISABLED") === "true") return async () => {};
  if (!/\botlp\b/.test(exporter) || (protocol !== "http/protobuf" && protocol !== "http/json")) {
    // These settings may be meant for every program on the host, so they do not stop this one.
    log.warn({ exporter, protocol }, "tracing is off: only OTLP over HTTP is supported");
    return async () => {};
  }
  const { openRecorder } = await import("./recorder.ts");
  const opened = (recorder = await openRecorder(protocol, log));
  return () => {
    recorder = undefined;
    return opened.close();
  };
}
