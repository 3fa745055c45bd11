import { Match, MsgHdrsImpl, type MsgHdrs } from "@nats-io/transport-node";
import { ACCESS_HEADER, type Access, type RunAddress } from "#contracts";
import { currentDate } from "#runtime";
import { currentTrace } from "#telemetry";

/** For a message about every tenant, since a subject must name one. */
export const EVERYONE = "_all";

/** A message's path without its run, such as `event.finished`. */
export const typeOf = ({ path }: { path: string }) => path.replace(".{id}", "");

/** The headers of a call, if it is in a trace or on somebody's behalf. */
export function callHeaders(access: Access | undefined): MsgHdrs | undefined {
  const traceparent = currentTrace();
  if (!traceparent && !access) return undefined;
  return MsgHdrsImpl.fromRecord({
    ...(traceparent && { traceparent: [traceparent] }),
    ...(access && { [ACCESS_HEADER]: [JSON.stringify(access)] }),
  });
}

/** The headers of an event or a job. They hold names and ids only, so nothing needs escaping. */
export function envelope(contract: { path: string }, run: RunAddress, key: string): MsgHdrs {
  const type = typeOf(contract);
  const traceparent = currentTrace();
  return MsgHdrsImpl.fromRecord({
    "ce-specversion": ["1.0"],
    "ce-id": [`${run.runId}:${type}:${key}`],
    "ce-source": [`/cotejo/${run.tenant}`],
    "ce-type": [`cotejo.v1.${type}`],
    "ce-subject": [run.runId],
    "ce-time": [currentDate().toISOString()],
    ...(traceparent && { traceparent: [traceparent] }),
  });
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
