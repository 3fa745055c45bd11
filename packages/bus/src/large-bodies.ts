// Between services, a body that is too large for one message travels by reference: its parts wait
// in a stream of their own, and the message lists them.
import type { JetStreamManager } from "@nats-io/jetstream";
import { z } from "zod";
import { LIMITS, subjectOf } from "#contracts";
import { parseJson } from "#runtime";
import { ensureParts, PART, PARTS_STREAM } from "./streams.ts";

/** No contract's body starts like this. */
const MARK = '{"$parts":';
const Reference = z.object({ $parts: z.array(z.int()) });

export interface PartsAccess {
  manager(): Promise<JetStreamManager>;
  readonly streamReplicas: number | undefined;
}

/** A tenant's client cannot reach JetStream, and must not be able to name another's parts. */
const isInternal = ({ path }: { path: string }) => path.startsWith("internal.");

/** The body as JSON, or a reference to it. */
export async function pack(
  access: PartsAccess,
  contract: { path: string },
  tenant: string,
  body: unknown,
): Promise<string> {
  const json = JSON.stringify(body);
  if (!isInternal(contract) || Buffer.byteLength(json) <= LIMITS.messageBytes) return json;
  const manager = await access.manager();
  await ensureParts(manager, access.streamReplicas);
  const bytes = Buffer.from(json);
  const sequences: number[] = [];
  for (let at = 0; at < bytes.length; at += LIMITS.chunkBytes) {
    const part = bytes.subarray(at, at + LIMITS.chunkBytes);
    sequences.push((await manager.jetstream().publish(subjectOf(PART, tenant), part)).seq);
  }
  return JSON.stringify({ $parts: sequences });
}

/** The JSON that a message stands for. There is none if the bus has lost a part. */
export async function unpack(
  access: PartsAccess,
  contract: { path: string },
  tenant: string,
  text: string,
): Promise<string | undefined> {
  if (!isInternal(contract) || !text.startsWith(MARK)) return text;
  const manager = await access.manager();
  await ensureParts(manager, access.streamReplicas);
  const parts: Uint8Array[] = [];
  for (const seq of parseJson(Reference, text, "message").$parts) {
    const part = await manager.streams.getMessage(PARTS_STREAM, { seq });
    if (part?.subject !== subjectOf(PART, tenant)) return undefined;
    parts.push(part.data);
  }
  return Buffer.concat(parts).toString();
}
