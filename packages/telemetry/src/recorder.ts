import {
  diag,
  DiagLogLevel,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer,
} from "@opentelemetry/api";
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import type { Logger } from "pino";
import { messageOf, within } from "#runtime";

/** A collector that is down must not hold up a command's exit for longer. */
const FLUSH_MS = 3_000;

const KINDS = { server: SpanKind.SERVER, consumer: SpanKind.CONSUMER, client: SpanKind.CLIENT };

export type Attributes = Record<string, string | number | boolean | undefined>;

export interface SpanOptions {
  /** The role that does the work. One process may host several. */
  readonly service: string;
  readonly name: string;
  readonly kind: keyof typeof KINDS;
  /** A `traceparent` as it was received. An invalid one is ignored. */
  readonly parent: string | undefined;
  readonly attributes?: Attributes;
}

export interface OpenSpan {
  readonly traceparent: string | undefined;
  annotate(attributes: Attributes): void;
  fail(type: string): void;
  end(): void;
}

export interface Recorder {
  start(options: SpanOptions): OpenSpan;
  close(): Promise<void>;
}

/** The SDK reads the endpoint, headers, sampler and batching from the environment itself. */
export async function openRecorder(
  protocol: "http/protobuf" | "http/json",
  log: Logger,
): Promise<Recorder> {
  const warn = (reason: unknown) => log.warn({ reason: messageOf(reason) }, "tracing failed");
  diag.setLogger(
    { error: warn, warn, info: warn, debug: warn, verbose: warn },
    { logLevel: DiagLogLevel.WARN, suppressOverrideMessage: true },
  );
  const { OTLPTraceExporter } = await (protocol === "http/json"
    ? import("@opentelemetry/exporter-trace-otlp-http")
    : import("@opentelemetry/exporter-trace-otlp-proto"));
  // The exporter does not use `fetch`. Node's own agents follow a proxy from 22.21 and 24.5 on.
  const httpAgentOptions = { keepAlive: true, proxyEnv: process.env };
  const processor = new BatchSpanProcessor(new OTLPTraceExporter({ httpAgentOptions }));
  const configured = detectResources({ detectors: [envDetector] });

  const tracers = new Map<string, Tracer>();
  function tracerOf(service: string): Tracer {
    let tracer = tracers.get(service);
    if (!tracer) {
      const named = resourceFromAttributes({ "service.name": `cotejo-${service}` });
      const resource = defaultResource().merge(named).merge(configured);
      const provider = new BasicTracerProvider({ resource, spanProcessors: [processor] });
      tracers.set(service, (tracer = provider.getTracer("cotejo")));
    }
    return tracer;
  }

  return {
    start({ service, name, kind, parent, attributes }) {
      const span = tracerOf(service).startSpan(
        name,
        { kind: KINDS[kind], attributes: { "cotejo.role": service, ...attributes } },
        contextOf(parent),
      );
      const { traceId, spanId, traceFlags } = span.spanContext();
      return {
        traceparent: `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, "0")}`,
        annotate: (more) => void span.setAttributes(more),
        fail: (type) =>
          void span.setAttribute("error.type", type).setStatus({ code: SpanStatusCode.ERROR }),
        end: () => span.end(),
      };
    },
    close: () => within(FLUSH_MS, processor.shutdown()).catch(warn),
  };
}

function contextOf(traceparent: string | undefined) {
  if (!traceparent) return ROOT_CONTEXT;
  const [, traceId = "", spanId = "", flags = ""] = traceparent.split("-");
  const remote = { traceId, spanId, traceFlags: Number.parseInt(flags, 16), isRemote: true };
  return trace.setSpanContext(ROOT_CONTEXT, remote);
}
