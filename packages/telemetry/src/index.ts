export { counter, histogram, watchGauges, type Sample } from "./metrics.ts";
export { startMonitor, type Probes, type Readiness } from "./monitor.ts";
export { annotate, currentTrace, startTracing, traced, withTrace } from "./tracing.ts";
