/** Every key starts with the tenant, whose name cannot hold a colon. */
export const keyOf = (tenant: string, ...parts: (string | number)[]) =>
  [tenant, ...parts].join(":");

/** Matches a tenant's keys, and none of a tenant whose name only starts the same. ";" follows ":". */
export const keysOf = (tenant: string) => ({
  $or: [{ _id: tenant }, { _id: { $gte: `${tenant}:`, $lt: `${tenant};` } }],
});

export interface Keyed {
  keys(): Iterable<string>;
  delete(key: string): unknown;
}

export function dropTenant(cache: Keyed, tenant: string): void {
  for (const key of Array.from(cache.keys())) {
    if (key === tenant || key.startsWith(`${tenant}:`)) cache.delete(key);
  }
}
