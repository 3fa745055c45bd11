// A request as it came, made into one that a run can go by.
import { ResolveCollection, type Access, type RunAddress } from "#contracts";
import { CotejoError, invalid, unknownFieldsOf } from "#runtime";
import type { Gatekeeper } from "../dispatch/runs.ts";
import { LIBRARY_MS } from "../reruns/rerun.ts";
import type { Noted } from "../run/run.ts";
import { withinLimits, type Naming } from "./limits.ts";

interface Arrival {
  readonly address: RunAddress;
  readonly access?: Access | undefined;
  /** The message, if the request is what was parsed from it. */
  readonly json?: string | undefined;
}

async function setsOf({ bus, runs }: Gatekeeper, { address, access }: Arrival, collection: string) {
  // A resend is the same request, although the collection may have changed since.
  const first = (await runs.read(address))?.collection;
  if (first?.name === collection) return first.documentSets;
  try {
    const asked = { collection };
    return (await bus.call(ResolveCollection, address.tenant, asked, LIBRARY_MS, access))
      .documentSets;
  } catch (error) {
    throw error instanceof CotejoError && error.code === "not_found"
      ? invalid(error.message)
      : error;
  }
}

export async function received<R extends Naming & { collection?: string | undefined }>(
  gatekeeper: Gatekeeper,
  arrival: Arrival,
  asked: R,
): Promise<{ request: R; noted: Noted }> {
  const { address, access, json } = arrival;
  const { collection: name } = asked;
  if (name && asked.documentSets) throw invalid("Give collection or documentSets, not both.");
  const unknownFields = json === undefined ? undefined : unknownFieldsOf(json, asked);
  const collection = name && { name, documentSets: await setsOf(gatekeeper, arrival, name) };
  const scoped = collection
    ? { ...asked, collection: undefined, documentSets: collection.documentSets }
    : asked;
  return {
    request: await withinLimits(gatekeeper, address, scoped, access),
    noted: { ...(collection && { collection }), ...(unknownFields && { unknownFields }) },
  };
}
