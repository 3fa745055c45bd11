import { headers, Match, type MsgHdrs } from "@nats-io/transport-node";
import type { RunAddress } from "#contracts";
import { currentTrace } from "#telemetry";

/** A message's path without its run, such as `event.finished`. */
export const typeOf = ({ path }: { path: string }) => path.replace(".{id}", "");

/** The headers of a call, which has none outside a trace. */
export function traceHeaders(): MsgHdrs | undefined {
  const traceparent = currentTrace();
  if (!traceparent) return undefined;
  const fields = headers();
  fields.set("traceparent", traceparent);
  return fields;
}

/** The headers of an event or a job. */
export function envelope(contract: { path: string }, run: RunAddress, key: string): MsgHdrs {
  const type = typeOf(contract);
  const fields = traceHeaders() ?? headers();
  fields.set("ce-specversion", "1.0");
  fields.set("ce-id", `${run.runId}:${type}:${key}`);
  fields.set("ce-source", `/cotejo/${run.tenant}`);
  fields.set("ce-type", `cotejo.v1.${type}`);
  fields.set("ce-subject", run.runId);
  fields.set("ce-time", new Date().toISOString());
  return fields;
}

/** Headers are optional, so ones that cannot be decoded count as none. */
export function headerOf(message: { headers?: MsgHdrs | undefined }, name: string) {
  try {
    // Some clients capitalise names, as HTTP libraries do.
    return message.headers?.get(name, Match.IgnoreCase) || undefined;
  } catch {
    return undefined;
  }
}
