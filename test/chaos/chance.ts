import { createHash } from "node:crypto";

/** A number in [0, 1) that depends on its keys alone, and so not on the order of events. */
export const chance = (...keys) =>
  createHash("sha256").update(JSON.stringify(keys)).digest().readUInt32BE() / 2 ** 32;

export const shuffled = (items, ...keys) =>
  items
    .map((item, index) => ({ item, rank: chance(...keys, index) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);

/** One of the names in `{name: share}`, or nothing for the share that they leave. */
export function drawn(shares, ...keys) {
  let left = chance(...keys);
  return Object.keys(shares).find((name) => (left -= shares[name]) < 0);
}
