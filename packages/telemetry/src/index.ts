export { counter, histogram, watchGauges, type Sample } from "./metrics.ts";
export { startMonitor, type Probes, type Readiness } from "./monitor.ts";
export { annotate, markFailed, currentTrace, startTracing, traced, withTrace } from "./tracing.ts";
