import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import type { Result, TraceEntry } from "#contracts";
import { quotesOf } from "./quotes.ts";

export const BUNDLE_FORMAT = "cotejo-evidence";
export const BUNDLE_VERSION = 1;
/** Well under the longest string that JavaScript can hold, so that any bundle can be read back. */
export const BUNDLE_BYTES = 256 * 2 ** 20;

export interface Bundle {
  readonly format: typeof BUNDLE_FORMAT;
  readonly version: number;
  readonly exportedAt: string;
  readonly runs: readonly { readonly result: Result; readonly trace: readonly TraceEntry[] }[];
  /** The snapshots in `sources`, so that the digest fixes which texts there are. */
  readonly held?: readonly string[];
  /** Covers every other field but `sources` and `signature`. */
  readonly digest: string;
  /** Ed25519, of the digest. Both parts are in base64, and the key is in SPKI form. */
  readonly signature?: { readonly publicKey: string; readonly value: string } | undefined;
  readonly sources: readonly { readonly snapshot: string; readonly text: string }[];
}

/** Where a bundle's contents come from. */
export interface Archive {
  traceOf(id: string): Promise<TraceEntry[]>;
  /** Undefined if the library has no such snapshot. */
  textOf(snapshot: string): Promise<string | undefined>;
}

export class BundleTooBig extends Error {}

// Browsers offer their own SHA-256 only over HTTPS and on localhost.
export const hashOf = (text: string) => `sha256:${bytesToHex(sha256(utf8ToBytes(text)))}`;

/** JSON as RFC 8785 writes it: no spaces, and keys in order. */
function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const fields = Object.entries(value)
    .filter(([, field]) => field !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, field]) => `${JSON.stringify(key)}:${canonical(field)}`);
  return `{${fields.join(",")}}`;
}

export const digestOf = (bundle: object) =>
  hashOf(canonical({ ...bundle, digest: undefined, sources: undefined, signature: undefined }));

export async function bundleOf(
  results: readonly Result[],
  archive: Archive,
  now: Date,
): Promise<Bundle> {
  const runs = [];
  for (const result of results) runs.push({ result, trace: await archive.traceOf(result.id) });

  const sources = [];
  let bytes = utf8ToBytes(JSON.stringify(runs, null, 1)).length;
  const quoted = results.flatMap(quotesOf).map(({ evidence }) => evidence.snapshot);
  for (const snapshot of new Set(quoted)) {
    const text = await archive.textOf(snapshot);
    if (text === undefined) continue;
    sources.push({ snapshot, text });
    bytes += utf8ToBytes(JSON.stringify(text)).length;
    if (bytes > BUNDLE_BYTES * 0.9) {
      throw new BundleTooBig(
        `The bundle would pass its limit of ${BUNDLE_BYTES / 2 ** 20} MiB. Export fewer runs at a time.`,
      );
    }
  }
  const head = {
    format: BUNDLE_FORMAT,
    version: BUNDLE_VERSION,
    exportedAt: now.toISOString(),
    runs,
    held: sources.map(({ snapshot }) => snapshot),
  } as const;
  return { ...head, digest: digestOf(head), sources };
}
