import { randomBytes, timingSafeEqual } from "node:crypto";
import { limitsOf } from "#contracts";
import { CotejoError, currentDate, newId, sha256, systemClock } from "#runtime";
import { keyOf, type Collection, type Store } from "#store";
import type { Bearer } from "./access.ts";

export interface TokenRecord extends Bearer {
  readonly label?: string | undefined;
  readonly createdAt: string;
  readonly expiresAt?: string | undefined;
}

type Row = TokenRecord & { readonly hash: string };

/** The tenant and the id find the stored hash. */
const TOKEN = /^cotejo\.([\w-]{1,64})\.([0-9a-f]{20})\.[0-9a-f]{64}$/;

function recordOf(row: Row): TokenRecord {
  const { hash: _, ...record } = row;
  return record;
}

/** Access tokens. Nothing is cached, so a revocation holds at once on every replica. */
export class Tokens {
  readonly #rows: Collection<Row>;

  private constructor(rows: Collection<Row>) {
    this.#rows = rows;
  }

  static async open(store: Store): Promise<Tokens> {
    const indexes = [{ key: { tenant: 1, createdAt: 1 } }];
    // An earlier gateway would ignore a token's limits. The new format makes it refuse the token.
    const migrations = [(unlimited: object) => unlimited];
    return new Tokens(await store.collection<Row>({ name: "gateway_tokens", indexes, migrations }));
  }

  /** The token is in the reply and nowhere else. It is random, so its hash needs no salt. */
  async create(fields: Omit<TokenRecord, "id" | "createdAt">) {
    const record = { id: newId(), ...fields, createdAt: currentDate().toISOString() };
    const token = ["cotejo", record.tenant, record.id, randomBytes(32).toString("hex")].join(".");
    await this.#rows.insert(keyOf(record.tenant, record.id), { ...record, hash: sha256(token) });
    return { ...record, token };
  }

  async bearerOf(token: string): Promise<Bearer | undefined> {
    const [, tenant, id] = TOKEN.exec(token) ?? [];
    if (!tenant || !id) return undefined;
    const row = await this.#rows.get(keyOf(tenant, id));
    if (!row || !timingSafeEqual(Buffer.from(row.hash), Buffer.from(sha256(token))))
      return undefined;
    if (row.expiresAt && Date.parse(row.expiresAt) <= systemClock.now()) return undefined;
    return { id, tenant, user: row.user, role: row.role, ...limitsOf(row) };
  }

  async list(tenant: string): Promise<TokenRecord[]> {
    return (await this.#rows.find({ tenant }, { sort: { createdAt: 1 } })).map(recordOf);
  }

  async revoke(tenant: string, id: string): Promise<TokenRecord> {
    const row = await this.#rows.get(keyOf(tenant, id));
    if (!row) throw new CotejoError("not_found", `Tenant ${tenant} has no token ${id}.`);
    await this.#rows.remove(keyOf(tenant, id));
    return recordOf(row);
  }

  /** Resolves if tokens can be read. */
  async ping(): Promise<void> {
    await this.#rows.get("");
  }
}
