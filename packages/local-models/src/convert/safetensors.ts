import { readSync } from "node:fs";
import { z } from "zod";
import { invalid, parseJson } from "#runtime";

const MAX_HEADER_BYTES = 16 * 2 ** 20;

const Header = z.record(
  z.string(),
  z.union([
    z.object({
      dtype: z.string(),
      shape: z.array(z.int()),
      data_offsets: z.tuple([z.int(), z.int()]),
    }),
    z.unknown().transform(() => undefined),
  ]),
);

export interface Weight {
  readonly shape: readonly number[];
  readonly values: Float32Array;
}

/** The weights of an open safetensors file, read one at a time. */
export class Weights {
  readonly #file: number;
  readonly #dataStart: number;
  readonly #entries: Map<string, z.infer<typeof Header>[string]>;

  constructor(file: number) {
    this.#file = file;
    const length = Number(new DataView(this.#read(0, 8)).getBigUint64(0, true));
    if (length > MAX_HEADER_BYTES) throw invalid("model.safetensors is not a safetensors file.");
    this.#dataStart = 8 + length;
    const header = parseJson(Header, Buffer.from(this.#read(8, length)).toString(), "safetensors");
    // A model with a head keeps its encoder's weights under the encoder's name.
    this.#entries = new Map(
      Object.entries(header).map(([name, entry]) => [
        name.replace(/^(bert|roberta|deberta|model)\./, ""),
        entry,
      ]),
    );
  }

  has(name: string): boolean {
    return this.#entries.has(name);
  }

  get(name: string): Weight {
    const entry = this.#entries.get(name);
    if (!entry) throw invalid(`model.safetensors has no weight named ${name}.`);
    const [from, to] = entry.data_offsets;
    const bytes = this.#read(this.#dataStart + from, to - from);
    return { shape: entry.shape, values: floatsOf(entry.dtype, bytes) };
  }

  #read(position: number, length: number): ArrayBuffer {
    const bytes = new Uint8Array(length);
    if (readSync(this.#file, bytes, 0, length, position) < length) {
      throw invalid("model.safetensors is cut short.");
    }
    return bytes.buffer;
  }
}

function floatsOf(dtype: string, bytes: ArrayBuffer): Float32Array {
  if (dtype === "F32") return new Float32Array(bytes);
  if (dtype === "F16") return fromHalves(new Uint16Array(bytes));
  if (dtype !== "BF16") throw invalid(`Its weights are ${dtype}, not F32, F16 or BF16.`);
  // A bfloat16 is the upper half of a float32.
  const bits = new Uint32Array(new Uint16Array(bytes));
  for (let i = 0; i < bits.length; i++) bits[i] = (bits[i] ?? 0) << 16;
  return new Float32Array(bits.buffer);
}

/** A float16 has a sign, five bits of exponent and ten of fraction. Node 20 cannot read one. */
function fromHalves(halves: Uint16Array): Float32Array {
  const values = Float32Array.from({ length: 2 ** 16 }, (_, bits) => {
    const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
    const size = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
    return bits >> 15 ? -size : size;
  });
  const floats = new Float32Array(halves.length);
  for (let i = 0; i < halves.length; i++) floats[i] = values[halves[i] as number] as number;
  return floats;
}
