import type { z } from "zod";
import type { CallContract, ReplyOf } from "#contracts";

/** All that uploads and event streams need of a client: a call on behalf of its tenant. */
export interface Caller {
  call<C extends CallContract>(
    contract: C,
    body: z.input<C["body"]>,
    timeoutMs?: number,
  ): Promise<ReplyOf<C>>;
}
