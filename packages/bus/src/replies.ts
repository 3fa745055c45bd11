// NATS checks who may publish to a subject, but not who may name it for a reply. So whoever
// answers must check it, or a client could have a service publish in its place.
import type { NatsConnection } from "@nats-io/transport-node";
import { newId, within } from "#runtime";

/** No tenant's name has a tilde, so no tenant can read below this. */
const PRIVATE = "_INBOX.~cotejo.";
/** A longer one could overflow the server's control line, and cost the service its connection. */
const MAX_REPLY_CHARS = 512;
const PROBE_MS = 5_000;

/** The permissions file keeps this one subject from the services, which is how they know of it. */
export const OPEN_MARK = "cotejo.permissions.off";

/** Where a service hears its own replies. The random part keeps a client from aiming at it. */
export const privateInbox = () => `${PRIVATE}${newId()}`;

export const inboxOf = (tenant: string) => `_INBOX.${tenant}`;

export const isTenantCall = ({ path }: { path: string }) => path.startsWith("api.");

/** Whether a call may be answered at `reply`. If not, it must have no effect either. */
export function mayReply(
  reply: string | undefined,
  call: { path: string; tenant: string },
  permissionsOn: boolean,
): boolean {
  if (!reply) return true;
  if (reply.length > MAX_REPLY_CHARS) return false;
  if (!permissionsOn) return !reply.startsWith("cotejo.v1.") && !reply.startsWith("$");
  if (!isTenantCall(call)) return reply.startsWith("_INBOX.");
  return reply.startsWith(`${inboxOf(call.tenant)}.`) || reply.startsWith(PRIVATE);
}

/** Asks the server itself, so that no forgotten setting can leave tenants unprotected. */
export async function hasPermissions(nats: NatsConnection): Promise<boolean> {
  let heard = false;
  // Under a wildcard, the server withholds the subject without logging a violation.
  const probe = nats.subscribe(OPEN_MARK.replace(/\w+$/, "*"), {
    callback: (failure) => void (heard ||= !failure),
  });
  nats.publish(OPEN_MARK);
  await within(PROBE_MS, nats.flush());
  probe.unsubscribe();
  return !heard;
}
