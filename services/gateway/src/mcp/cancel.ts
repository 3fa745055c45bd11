import type { Client } from "#client";
import { CancelRun } from "#contracts";
import { CotejoError, sleep } from "#runtime";

/** A cancellation can overtake its request, which may be on its way through another replica. */
const OVERTAKING_MS = [0, 500, 3_000];

export async function cancelOnceKnown(client: Client, id: string): Promise<void> {
  for (const waitMs of OVERTAKING_MS) {
    await sleep(waitMs);
    try {
      await client.call(CancelRun, { id });
      return;
    } catch (error) {
      if (!(error instanceof CotejoError && error.code === "not_found")) throw error;
    }
  }
}
