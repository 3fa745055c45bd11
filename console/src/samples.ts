// The sample documents of examples/sample, which the build puts beside the console.
import type { ListedDocument } from "#contracts";
import { upload } from "./uploads.ts";
import { t } from "./words/index.ts";

type Samples = Record<
  "documents" | "questionnaire" | "text" | "outline",
  [name: string, base64: string][]
>;

async function filesOf(part: keyof Samples): Promise<File[]> {
  const response = await fetch(new URL("samples.json", location.origin + location.pathname)).catch(
    () => undefined,
  );
  if (!response?.ok) throw new Error(t.errors.unreachable);
  const samples: Samples = await response.json();
  return samples[part].map(
    ([name, base64]) =>
      new File([Uint8Array.from(atob(base64), (sign) => sign.charCodeAt(0))], name),
  );
}

export const sampleFile = async (part: Exclude<keyof Samples, "documents">) =>
  (await filesOf(part))[0] as File;

export const addSampleDocuments = async () =>
  upload(
    (await filesOf("documents")).map((file) => ({ file, path: `sample/${file.name}` })),
    undefined,
  );

/** Added here, or by the command from the folder that they ship in. */
export const isSample = ({ origin }: ListedDocument) =>
  /^sample\/|\/sample\/policies\//.test(origin);
