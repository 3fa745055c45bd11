import { readFile, stat } from "node:fs/promises";
import { z } from "zod";
import { Result, SnapshotId, TraceEntry } from "#contracts";
import { BUNDLE_BYTES, BUNDLE_FORMAT, BUNDLE_VERSION, type Bundle } from "#exports";
import { decodeText, invalid, parseInput, parseJson } from "#runtime";
import { cannotRead } from "./documents.ts";

const Head = z.object({ format: z.literal(BUNDLE_FORMAT), version: z.int().positive() });

const Contents = Head.extend({
  exportedAt: z.string(),
  runs: z.array(z.object({ result: Result, trace: z.array(TraceEntry) })).min(1),
  held: z.array(SnapshotId).optional(),
  digest: z.string(),
  signature: z.object({ publicKey: z.string(), value: z.string() }).optional(),
  sources: z.array(z.object({ snapshot: SnapshotId, text: z.string() })),
});

export async function readBundle(path: string): Promise<Bundle> {
  const unreadable = cannotRead(path);
  if ((await stat(path).catch(unreadable)).size > BUNDLE_BYTES) {
    throw invalid(`${path} is over the limit of ${BUNDLE_BYTES / 2 ** 20} MiB for a bundle.`);
  }
  const text = decodeText(await readFile(path).catch(unreadable));
  const what = `evidence bundle ${path}`;
  const value = text.trimStart().startsWith("{") && parseJson(z.unknown(), text, what);
  const head = Head.safeParse(value);
  if (!head.success) {
    throw invalid(
      `${path} is not an evidence bundle. Make one with \`cotejo runs export ID --format bundle\`.`,
    );
  }
  if (head.data.version > BUNDLE_VERSION) {
    throw invalid(
      `${path} has format version ${head.data.version}, and this Cotejo reads up to ${BUNDLE_VERSION}. Update Cotejo.`,
    );
  }
  parseInput(Contents, value, what);
  // Parsing drops the fields that later versions add, and the digest covers those too.
  return value as Bundle;
}
