import { JetStreamApiError, type StoredMsg } from "@nats-io/jetstream";

import { subjectOf } from "#contracts";
import { messageOf, outage } from "#runtime";
import type { Bus } from "./bus.ts";

/**
 * Removes all or some of a tenant's messages from every stream, and counts them. They go one by one,
 * since that overwrites them on disk, and cannot disturb a consumer's place among other messages.
 */
export async function removeMessages(
  bus: Bus,
  tenant: string,
  which = (_message: StoredMsg) => true,
): Promise<number> {
  const { streams } = await bus.manager();
  const subject = subjectOf({ path: ">" }, tenant);
  let [removed, lastTried] = [0, ""];
  try {
    for await (const stream of streams.names(subject)) {
      // From the first on: nats-server 2.9 loses a subject's last message once that is deleted.
      for (let seq = 1; ;) {
        const next = { seq, next_by_subj: subject };
        const message = await streams.getMessage(stream, next);
        if (!message) break;
        if (!which(message)) {
          seq = message.seq + 1;
          continue;
        }
        const isRetry = lastTried === `${stream} ${message.seq}`;
        [seq, lastTried] = [message.seq, `${stream} ${message.seq}`];
        await streams.deleteMessage(stream, seq).then(
          () => removed++,
          (error: unknown) => {
            // A worker may have just dropped it.
            if (isRetry || !(error instanceof JetStreamApiError)) throw error;
          },
        );
      }
    }
  } catch (error) {
    throw outage(`JetStream did not remove the tenant's messages: ${messageOf(error)}`, error);
  }
  return removed;
}
