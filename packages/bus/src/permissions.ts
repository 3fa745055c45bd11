import * as contracts from "#contracts";
import { inboxOf, OPEN_MARK } from "./replies.ts";

const below = (tenant: string, areas: readonly string[]) =>
  areas.map((area) => `${contracts.SUBJECT_ROOT}.${tenant}.${area}`);

/** Every event that is not internal, so that a new one needs no change here. */
function publicEvents(): string[] {
  const paths = Object.values(contracts).flatMap((value) =>
    typeof value === "object" && "kind" in value && value.kind === "event" ? [value.path] : [],
  );
  const areas = paths.map((path) => path.replace(/\..*/, ".>"));
  return [...new Set(areas)].filter((area) => !/^(internal|admin)\./.test(area)).sort();
}

const REQUESTS = [contracts.Research.path, contracts.Check.path, contracts.Batch.path, "api.>"];
const JETSTREAM = ["$JS.API.>", "$JS.ACK.>"];

/** What each kind of NATS user may do, in the shape of the server's configuration. */
export const PERMISSIONS = {
  services: () => ({
    publish: { allow: ["cotejo.>", "_INBOX.>", ...JETSTREAM] },
    subscribe: { allow: ["cotejo.>", "_INBOX.>"], deny: [OPEN_MARK] },
  }),
  operator: () => ({
    publish: { allow: below("*", [...REQUESTS, "admin.>"]), deny: JETSTREAM },
    subscribe: { allow: [...below("*", publicEvents()), "_INBOX.>"] },
  }),
  tenant: (tenant: string) => ({
    publish: { allow: below(contracts.Name.parse(tenant), REQUESTS), deny: JETSTREAM },
    subscribe: { allow: [...below(tenant, publicEvents()), `${inboxOf(tenant)}.>`] },
  }),
};
