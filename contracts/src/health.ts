// How replicas find out that one of them is sick, and tell an operator how they are.
import { z } from "zod";
import { defineCall, defineEvent } from "./define.ts";

export const StoreDoubted = defineEvent(
  "internal.health.{id}.doubted",
  "A replica of the role {id} has no answer from MongoDB, and asks the others to try it.",
  z.object({}),
);

export const StoreReached = defineEvent(
  "internal.health.{id}.reached",
  "A replica of the role {id} has just had an answer from MongoDB.",
  z.object({}),
);

export const GetHealth = defineCall(
  "admin.health",
  "Answered by every process that runs a service, so collect replies for a second.",
  z.object({}),
  z.object({
    process: z.string().describe("Its host's name and its process id"),
    ready: z.boolean(),
    roles: z.array(z.string()).readonly(),
    checks: z.record(z.string(), z.boolean()).describe("As in /readyz"),
    skewMs: z.number().describe("How far its machine's clock is ahead of MongoDB's"),
  }),
);
