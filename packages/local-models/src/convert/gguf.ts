// The GGUF file format, as llama.cpp reads it: a header of typed values, then aligned tensors.
import { closeSync, fsyncSync, openSync, writeFileSync } from "node:fs";
import { setImmediate as nextTick } from "node:timers/promises";

const ALIGNMENT = 32;
/** A quantised block is one 16-bit scale, and this many values. */
const BLOCK = 32;
const KIND = { uint: 4, int: 5, float: 6, bool: 7, string: 8, array: 9 };

export type Value =
  | string
  | boolean
  | { readonly uint: number }
  | { readonly float: number }
  | readonly string[]
  | Int32Array;

export interface Tensor {
  readonly name: string;
  /** Outermost first, as in safetensors. */
  readonly shape: readonly number[];
  readonly encoding: keyof typeof ENCODINGS;
  /** Called when its turn comes, so that one tensor is in memory at a time. */
  read(): Float32Array;
}

const ENCODINGS = {
  F32: { id: 0, bytesPerBlock: 4 * BLOCK, encode: bytesOf },
  Q4_0: { id: 2, bytesPerBlock: 2 + BLOCK / 2, encode: toFourBits },
  Q8_0: { id: 8, bytesPerBlock: 2 + BLOCK, encode: toEightBits },
};

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

const u32 = (value: number) => bytesOf(Uint32Array.of(value));
const u64 = (value: number) => bytesOf(BigUint64Array.of(BigInt(value)));
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const padding = (bytes: number) => Buffer.alloc((ALIGNMENT - (bytes % ALIGNMENT)) % ALIGNMENT);

function encoded(value: Value): Buffer[] {
  if (typeof value === "string") return [u32(KIND.string), text(value)];
  if (typeof value === "boolean") return [u32(KIND.bool), Buffer.of(Number(value))];
  if ("uint" in value) return [u32(KIND.uint), u32(value.uint)];
  if ("float" in value) return [u32(KIND.float), bytesOf(Float32Array.of(value.float))];
  return value instanceof Int32Array
    ? [u32(KIND.array), u32(KIND.int), u64(value.length), bytesOf(value)]
    : [u32(KIND.array), u32(KIND.string), u64(value.length), Buffer.concat(value.map(text))];
}

export async function writeGguf(
  path: string,
  metadata: Readonly<Record<string, Value>>,
  tensors: readonly Tensor[],
): Promise<void> {
  const entries = Object.entries(metadata);
  let offset = 0;
  const header = Buffer.concat([
    Buffer.from("GGUF"),
    u32(3),
    u64(tensors.length),
    u64(entries.length),
    ...entries.flatMap(([key, value]) => [text(key), ...encoded(value)]),
    ...tensors.flatMap(({ name, shape, encoding }) => {
      const { id, bytesPerBlock } = ENCODINGS[encoding];
      const start = offset;
      offset += (shape.reduce((a, b) => a * b) / BLOCK) * bytesPerBlock;
      offset += padding(offset).length;
      return [text(name), u32(shape.length), ...shape.toReversed().map(u64), u32(id), u64(start)];
    }),
  ]);
  const file = openSync(path, "w");
  const append = (bytes: Buffer) => {
    for (const part of [bytes, padding(bytes.length)]) writeFileSync(file, part);
  };
  try {
    append(header);
    for (const tensor of tensors) {
      append(ENCODINGS[tensor.encoding].encode(tensor.read()));
      // The caller's lock is refreshed by a timer.
      await nextTick();
    }
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** The bits of the nearest float16. Node 20 cannot write one. */
function toHalf(value: number): number {
  const size = Math.abs(value);
  const exponent = Math.max(-14, Math.floor(Math.log2(size)));
  const bits = ((exponent + 14) << 10) + Math.round(size * 2 ** (10 - exponent));
  return value < 0 ? bits | 0x8000 : bits;
}

/** The value of a block that is furthest from zero, with its sign. */
function extremeOf(values: Float32Array, start: number): number {
  let [extreme, size] = [0, 0];
  for (let at = start; at < start + BLOCK; at++) {
    const value = values[at] as number;
    if (Math.abs(value) <= size) continue;
    extreme = value;
    size = Math.abs(value);
  }
  return extreme;
}

function toFourBits(values: Float32Array): Buffer {
  const bytes = Buffer.alloc((values.length / BLOCK) * (2 + BLOCK / 2));
  for (let start = 0, out = 0; start < values.length; start += BLOCK) {
    const scale = extremeOf(values, start) / -8;
    const inverse = scale ? 1 / scale : 0;
    out = bytes.writeUInt16LE(toHalf(scale), out);
    // A byte holds one value from each half of the block.
    for (let at = start; at < start + BLOCK / 2; at++) {
      const low = Math.min(15, ((values[at] as number) * inverse + 8.5) | 0);
      const high = Math.min(15, ((values[at + BLOCK / 2] as number) * inverse + 8.5) | 0);
      bytes[out++] = low | (high << 4);
    }
  }
  return bytes;
}

function toEightBits(values: Float32Array): Buffer {
  const bytes = Buffer.alloc((values.length / BLOCK) * (2 + BLOCK));
  for (let start = 0, out = 0; start < values.length; start += BLOCK) {
    const scale = Math.abs(extremeOf(values, start)) / 127;
    out = bytes.writeUInt16LE(toHalf(scale), out);
    for (let at = start; at < start + BLOCK; at++)
      bytes[out++] = scale ? Math.round((values[at] as number) / scale) : 0;
  }
  return bytes;
}
