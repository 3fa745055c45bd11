import { z } from "zod";
import { defineCall, defineEvent } from "./define.ts";
import { Name } from "./subjects.ts";

/** Give an erasure this long to answer. */
export const ERASURE_TIMEOUT_MS = 180_000;

export const EraseUser = defineCall(
  "admin.erase.user",
  "Erase a user's memories and their history, and what those shaped in the user's runs.",
  z.object({ user: Name }),
  z.object({
    user: Name,
    erased: z.int().describe("Memory items"),
    unfinished: z.string().optional().describe("Why something may remain. Erase again later"),
  }),
);

export const EraseInRuns = defineCall(
  "internal.erase.in-runs",
  "Remove from a user's runs all that their private memories may have shaped.",
  z.object({ user: Name }),
  z.object({}),
);

export const EraseWork = defineCall(
  "internal.erase.work",
  "Remove the researcher's state of finished runs, and have the others start a new conversation.",
  z.object({ finished: z.array(Name), unfinished: z.array(Name) }),
  z.object({}),
);

export const EraseVerdicts = defineCall(
  "internal.erase.verdicts",
  "Empty the tenant's cache of verdicts, whose reasons can repeat a claim or its source.",
  z.object({}),
  z.object({}),
);

export const CachesDropped = defineEvent(
  "internal.erase.caches",
  "Something was erased, and every replica must drop what it holds of the tenant.",
  z.object({}),
);

const Removed = z.record(z.string(), z.int()).describe("Records removed, by collection");

export const Erasure = z.object({
  tenant: Name,
  complete: z.boolean().describe("False if a role did not answer. Erase again once it runs"),
  removed: Removed,
  messages: z.int().describe("Messages removed from the bus"),
  unanswered: z.array(z.string()).describe("The roles whose data may remain"),
});
export type Erasure = z.infer<typeof Erasure>;

export const EraseTenant = defineCall(
  "admin.erase.tenant",
  "End the tenant's runs, and remove all its data from every service and from the bus.",
  z.object({ confirm: Name.describe("The tenant's name again") }),
  Erasure,
);

export const ErasureStep = z.enum(["hold", "erase", "release"]);
export type ErasureStep = z.infer<typeof ErasureStep>;

export const ErasureOrdered = defineEvent(
  "internal.erase.{id}.ordered",
  "Every replica of every role must take this step of an erasure.",
  z.object({ step: ErasureStep }),
);

export const ErasureReported = defineEvent(
  "internal.erase.{id}.reported",
  "A replica has begun a step of an erasure, or has ended it.",
  z.object({
    step: ErasureStep,
    role: z.string(),
    replica: Name,
    state: z.enum(["begun", "done", "failed"]),
    removed: Removed.default({}),
  }),
);
