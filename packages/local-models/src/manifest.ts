import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { digest, invalid } from "#runtime";
import type { ModelSource } from "./settings.ts";

/** Raise this when the conversion changes, so that models are prepared afresh. */
const PREPARATION_VERSION = 1;

export const MANIFEST_FILE = "manifest.json";
export const ONNX_FILE = "model.onnx";
export const TOKENIZER_FILE = "tokenizer.json";

/** How to run a prepared model. It is written last, so a model that has one is whole. */
export interface Manifest {
  /** The same wherever the same weights are run in the same way, whatever they are called. */
  readonly id: string;
  /** Whether it was converted here, as opposed to being published as ONNX. */
  readonly converted: boolean;
  readonly maxTokens: number;
  readonly pooling: "first" | "mean";
  readonly prefixes: { readonly query: string; readonly document: string };
  /** A classifier's labels, in the order of its logits. */
  readonly labels?: readonly string[];
}

export function preparedFolderOf({ name, folder, cache }: ModelSource): string {
  const root = join(cache, `v${PREPARATION_VERSION}`);
  if (!folder) return join(root, name.replace("/", "--"));
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw invalid(`There is no folder ${folder}.`);
  }
  // A folder whose files change holds another model.
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => /\.(json|onnx|safetensors)$/.test(file))
    .sort()
    .map((file) => {
      const { size, mtimeMs } = statSync(join(folder, file));
      return [file, size, mtimeMs];
    });
  return join(root, digest([folder, files]));
}

/** Only Cotejo writes the file, and importing zod would slow the start of every model. */
export function manifestIn(folder: string): Manifest | undefined {
  const path = join(folder, MANIFEST_FILE);
  return existsSync(path) ? (JSON.parse(readFileSync(path, "utf8")) as Manifest) : undefined;
}
