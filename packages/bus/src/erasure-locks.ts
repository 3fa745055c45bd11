import { LRUCache } from "lru-cache";
import { EraseTenant } from "#contracts";
import { CotejoError } from "#runtime";

/** Longer than JetStream remembers a message id. */
const ERA_MS = 10 * 60_000;

interface InHand {
  readonly tenant: string;
  readonly ended: Promise<unknown>;
  readonly abort: (() => void) | undefined;
}

/** Erasure's own calls go on during a lock, and are not waited for. */
const isErasure = (path: string) => path === EraseTenant.path;

/** The tenants for which a process does no work, because they are being erased. */
export class ErasureLocks {
  readonly #locked = new Set<string>();
  readonly #lastErasure = new LRUCache<string, string>({ max: 1_000, ttl: ERA_MS });
  readonly #inHand = new Set<InHand>();

  has(tenant: string): boolean {
    return this.#locked.has(tenant);
  }

  /** Runs the handler of a call or a job, unless its tenant is locked. */
  async run<T>(tenant: string, path: string, work: () => Promise<T> | T, abort?: () => void) {
    if (isErasure(path)) return work();
    if (this.has(tenant)) throw new CotejoError("conflict", `Tenant ${tenant} is being erased.`);
    const ended = Promise.resolve(work());
    const inHand = { tenant, ended, abort };
    this.#inHand.add(inHand);
    try {
      return await ended;
    } finally {
      this.#inHand.delete(inHand);
    }
  }

  /** Refuses new work, aborts jobs, and resolves once no handler is left that could write. */
  async lock(tenant: string): Promise<void> {
    this.#locked.add(tenant);
    const own = [...this.#inHand].filter((work) => work.tenant === tenant);
    for (const { abort } of own) abort?.();
    await Promise.allSettled(own.map(({ ended }) => ended));
  }

  release(tenant: string, erasure: string): void {
    this.#locked.delete(tenant);
    this.#lastErasure.set(tenant, erasure);
  }

  /** For message ids. JetStream still knows the old ones, and would drop a new run's as repeats. */
  eraOf(tenant: string): string {
    return this.#lastErasure.get(tenant) ?? "";
  }
}
