import type * as Prometheus from "prom-client";
import { within, type Stop } from "#runtime";

/** From a quick call between services to a long run. */
const BUCKETS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900];

/** Well under the ten seconds that Prometheus waits, so that an outage loses only the gauges. */
const READ_MS = 3_000;

type Labels<Label extends string> = Record<Label, string | number>;

export interface Sample {
  readonly labels?: Labels<string>;
  readonly value: number;
}

interface Watch {
  readonly gauges: Record<string, { readonly help: string }>;
  read(): Promise<Record<string, readonly Sample[]>>;
}

/** Set once something can be scraped. Until then, nothing is loaded or counted. */
let open: { library: typeof Prometheus; registry: Prometheus.Registry } | undefined;
const watches = new Set<Watch>();

/** Each label must take a bounded number of values, none of them a user's text. */
export function counter<const Label extends string>(
  name: string,
  help: string,
  labelNames: readonly Label[],
) {
  let metric: Prometheus.Counter | undefined;
  return (labels: Labels<Label>, amount = 1): void => {
    if (!open) return;
    metric ??= new open.library.Counter({ name, help, labelNames, registers: [open.registry] });
    metric.inc(labels, amount);
  };
}

/** Of durations, with labels as for a counter. */
export function histogram<const Label extends string>(
  name: string,
  help: string,
  labelNames: readonly Label[],
) {
  let metric: Prometheus.Histogram | undefined;
  return (labels: Labels<Label>, seconds: number): void => {
    if (!open) return;
    const registers = [open.registry];
    metric ??= new open.library.Histogram({ name, help, labelNames, buckets: BUCKETS, registers });
    metric.observe(labels, seconds);
  };
}

/** Gauges that are read together at each scrape. If the reading fails, they are left out of it. */
export function watchGauges<Name extends string>(
  gauges: Record<Name, { readonly help: string }>,
  read: () => Promise<Record<Name, readonly Sample[]>>,
): Stop {
  const watch = { gauges, read };
  watches.add(watch);
  return async () => void watches.delete(watch);
}

/** Starts counting, and returns the way to get everything in Prometheus's text format. */
export async function openMetrics(onError: (error: unknown) => void) {
  const library = await import("prom-client");
  if (!open) {
    open = { library, registry: new library.Registry() };
    library.collectDefaultMetrics({ register: open.registry });
  }
  const counted = open.registry;

  async function scrape(): Promise<string> {
    // A new registry each time, so that a stale value never stands in for one that is unknown.
    const registry = new library.Registry();
    const readings = [...watches].map(async (watch) => {
      const samples = await within(READ_MS, watch.read());
      for (const [name, { help }] of Object.entries(watch.gauges)) {
        const own = samples[name] ?? [];
        if (!own[0]) continue;
        const labelNames = Object.keys(own[0].labels ?? {});
        const gauge = new library.Gauge({ name, help, labelNames, registers: [registry] });
        for (const { labels = {}, value } of own) gauge.set(labels, value);
      }
    });
    await Promise.all(readings.map((reading) => reading.catch(onError)));
    return library.Registry.merge([counted, registry]).metrics();
  }
  return { scrape, contentType: counted.contentType };
}
